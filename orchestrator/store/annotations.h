#pragma once

// What commands add to a sweep's results afterwards: notes, and the verdicts of reruns.

#include <map>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// An empty text removes the note.
void store_note(const SweepReader& reader, std::int64_t trial, const std::string& text);

// The outcome of `sweep doctor --confirm`, as its JSON has it.
void store_confirmation(const SweepReader& reader, std::int64_t trial, const Fields& confirmation);
std::map<std::int64_t, Value> confirmations_by_trial(const SweepReader& reader);

// The outcome of `sweep replicate`, as its JSON has it. `runs` is the sweep that holds the replicates. The
// verdict belongs to its latest run, so a later one that has not finished withdraws it.
void store_replication_verdict(const SweepReader& runs, const Fields& verdict);
// `reader` is for the leaders' own sweep. Null if there is no verdict on its present objective.
Value load_replication_verdict(const SweepReader& reader);

// If it depends on this trial, as a leader or as a replicate. Call it inside a transaction.
void withdraw_replication_verdict(const SweepReader& reader, std::int64_t trial);

}  // namespace sweep
