#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// The finished trials that are not among the best `keep`, in ascending order.
//
// Under `repeats` it counts points, and spares a point until all its trials have finished. Unless `keep` is
// 0, it also spares the front and the winners of `sweep replicate`; and all, while no trial has a value to
// rank by.
std::vector<std::int64_t> trials_beyond_best(const SweepReader& reader, std::int64_t keep,
                                             bool with_outdated);

bool was_stopped_by_limit(const SweepReader& reader, std::int64_t trial);
bool is_finished(const SweepReader& reader, std::int64_t trial);

std::vector<std::int64_t> discarded_attempts(const SweepReader& reader, std::int64_t trial);

// Makes a finished trial pending, with no results. Its attempts stay, marked as discarded. Call it inside a
// transaction.
void discard_results(const SweepReader& reader, std::int64_t trial);

}  // namespace sweep
