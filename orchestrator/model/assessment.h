#pragma once

// What a sweep asks of a trial beyond one reported metric: more objectives, and constraints.

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "orchestrator/model/parameter.h"

namespace sweep {

// An entry of `constraints`: SQL over the columns of `results`.
struct ResultConstraint {
  std::shared_ptr<const Formula> condition;
  // For a plain comparison, by how much its one side exceeds what the other allows. Otherwise null.
  std::shared_ptr<const Formula> excess;
};

// How a finished trial did by those. The store works it out, so that the search and every view agree.
struct Assessment {
  std::vector<double> objectives;  // a value for each, or NaN
  // For each constraint: above 0 if it is broken, and NaN if the trial lacks a figure for it. The size says
  // by how much, where that is known.
  std::vector<double> excesses;
  std::vector<std::string> warnings;  // about the figures that it lacks

  bool has_all_objectives() const {
    return std::ranges::all_of(objectives, [](double value) { return std::isfinite(value); });
  }
  bool is_feasible() const {
    return std::ranges::all_of(excesses, [](double excess) { return excess <= 0; });
  }
};

using Assessments = std::map<std::int64_t, Assessment>;  // by trial

}  // namespace sweep
