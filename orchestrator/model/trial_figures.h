#pragma once

#include <map>
#include <string>
#include <vector>

#include "orchestrator/model/space.h"

namespace sweep {

// What a trial reported, to compare with another's.
struct TrialFigures {
  std::int64_t trial = 0;
  int repeat = 0;
  Point point;
  std::optional<double> objective;
  std::map<std::string, std::vector<double>> curves;  // by name; perhaps only their last values
};

}  // namespace sweep
