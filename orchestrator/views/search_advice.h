#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// What to widen, if the best points lie against the edge of a range. A front is meant to reach the edges, so
// a sweep with several objectives gets none.
std::vector<std::string> edge_advice(const SweepReader& reader);

// "3 trials break 'latency_ms <= 5'", or empty.
std::string describe_infeasible(const SweepReader& reader);

inline constexpr const char* kUncheckedPruned =
    "pruned trials are not checked against the constraints, unless 'patience' stopped them";

}  // namespace sweep
