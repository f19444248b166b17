#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/value.h"

struct sqlite3_stmt;

namespace sweep {

// A view of a statement's current row.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  double real(int column) const;  // NaN for NULL
  std::string text(int column) const;
  Value value(int column) const;
  std::vector<Value> values() const;
  Fields fields() const;

 private:
  sqlite3_stmt* statement_;
};

}  // namespace sweep
