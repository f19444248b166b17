#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/value.h"

namespace sweep {

// Receives a table row by row, so that no result has to fit in memory. The producer calls `begin` once, `add`
// for each row, and then `end`.
class RowSink {
 public:
  virtual ~RowSink() = default;
  virtual void begin(const std::vector<std::string>& columns) = 0;
  virtual void add(const std::vector<Value>& row) = 0;
  virtual void end() = 0;
};

}  // namespace sweep
