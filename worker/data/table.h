#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "worker/base/sealed_file.h"

namespace worker {

struct Column {
  std::string name;
  std::vector<std::string> categories;  // Empty for numbers. Otherwise a cell holds an index into them.
};

// A source as parsed: every row, neither split nor scaled. Its cells are `pixels` or `numbers`, row by row.
struct Table {
  std::size_t width = 0;
  std::vector<Column> columns;  // Empty when they are all nameless numbers.
  Column target;
  std::vector<std::string> notes;  // What the reader decided, to be told on every run.
  std::span<const std::uint8_t> pixels;
  std::span<const double> numbers;
  std::span<const double> targets;
  std::shared_ptr<const void> storage;  // Keeps the spans alive.

  std::size_t rows() const { return targets.size(); }
};

// A table travels as one block of bytes, which unpacking views in place, in memory or in a mapped file.
SharedBytes pack(const Table& table);
Table unpack(const SharedBytes& packed);

// The target for numeric labels. When they name classes, each is replaced by its class's index.
// `where` starts the messages.
Column numeric_target(std::span<double> labels, bool as_classes, const std::string& where);

}  // namespace worker
