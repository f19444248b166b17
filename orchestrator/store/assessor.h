#pragma once

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Judges the trials that have a final result by `spec`'s objectives and constraints, or only one of them. It
// stores whether each is feasible, what figures it lacks, and an objective that is measured. Call it inside a
// transaction.
Assessments assess_trials(const SweepReader& reader, const SweepSpec& spec,
                          std::optional<std::int64_t> only_trial = std::nullopt);

// Removes what `assess_trials` stored about feasibility and lacking figures.
void clear_assessments(Database& database, std::int64_t sweep_id);

}  // namespace sweep
