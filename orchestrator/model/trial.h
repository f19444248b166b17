#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"
#include "orchestrator/model/objective.h"
#include "orchestrator/model/space.h"
#include "orchestrator/model/state.h"

namespace sweep {

// How a trial's tagged lines, or else its ordinary output, number its epochs. Stored by value.
enum class Numbering {
  kUnnamed = 0,
  kFromOne = 1,
  kFromZero = 2,
  kOrdinaryFromOne = 3,
  kOrdinaryFromZero = 4
};

// A trial that is still to finish, with what its earlier attempts left.
struct Trial {
  std::int64_t number = 0;
  std::int64_t position = 0;  // in the grid
  Point point;
  std::int64_t seed = 0;
  int attempts = 0;
  int failures = 0;  // retries spent
  Numbering numbering = Numbering::kUnnamed;
  std::int64_t epochs = 0;
  Curve objective_curve;
};

struct Standing {
  std::int64_t trial = 0;
  double objective = 0;
  Point point;
};

// How many trials are in each state.
using Counts = std::map<State, std::int64_t>;

// What earlier runs left for this one. Trials outside the grid count only as `outdated`.
struct History {
  std::vector<std::int64_t> taken_positions;  // ascending
  std::vector<Trial> unfinished;              // by number
  std::int64_t next_number = 0;
  std::int64_t completed = 0;
  std::int64_t failed = 0;
  std::int64_t outdated = 0;
  std::optional<Standing> best;
};

}  // namespace sweep
