#pragma once

#include <string>
#include <vector>

#include "orchestrator/model/value.h"

namespace sweep {

// Takes a table row by row, so that no result has to fit in memory.
class RowSink {
 public:
  virtual ~RowSink() = default;
  virtual void begin(const std::vector<std::string>& columns) = 0;
  virtual void add(const std::vector<Value>& row) = 0;
  virtual void end() = 0;
};

}  // namespace sweep
