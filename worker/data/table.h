#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "worker/base/checksummed_file.h"

namespace worker {

struct Column {
  std::string name;
  std::vector<std::string> categories;  // Empty for numbers. Otherwise a cell holds an index into them.
};

// A parsed data set, before splitting and scaling. Its cells are in either `pixels` or `numbers`, row by row.
struct Table {
  std::size_t width = 0;
  std::vector<Column> columns;  // Empty when they are all nameless numbers.
  Column target;
  std::vector<std::string> notes;  // The parser's guesses, which are printed on every run.
  std::span<const std::uint8_t> pixels;
  std::span<const double> numbers;
  std::span<const double> targets;
  std::shared_ptr<const void> storage;  // Keeps the spans alive.

  std::size_t rows() const { return targets.size(); }
};

// `pack` serialises a table into one block of bytes, which the cache can store. `unpack` does not copy the
// cells: its result points into the block, and keeps the block alive.
SharedBytes pack(const Table& table);
Table unpack(const SharedBytes& packed);

// Makes the target column for numeric labels. If `as_classes`, it also replaces each label with the index of
// its class. Throws InputError, prefixed with `where`, if there are too many classes.
Column numeric_target(std::span<double> labels, bool as_classes, const std::string& where);

}  // namespace worker
