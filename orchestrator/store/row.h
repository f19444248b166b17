#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/value.h"

namespace SQLite {
class Statement;
}  // namespace SQLite

namespace sweep {

// A view of a statement's current row.
class Row {
 public:
  explicit Row(const SQLite::Statement& statement) : statement_(statement) {}

  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;  // NaN for NULL
  std::string text(int column) const;
  Value value(int column) const;
  std::vector<Value> values() const;
  Fields fields() const;

 private:
  const SQLite::Statement& statement_;
};

}  // namespace sweep
