#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct ListedTrial {
  std::int64_t number = 0;
  State state = State::kPending;
  Value reason;
  bool is_current = true;
  Point point;
  double objective = NAN;
  Seconds seconds = NAN;
  std::int64_t epochs = 0;
  bool is_infeasible = false;
  Value note;
};

// In order of number.
std::vector<ListedTrial> list_trials(const SweepReader& reader, bool with_outdated);

// Its objective; or for a pruned trial, the value that `sweep top --pruned` ranks it by.
double score_in_ranking(const SweepReader& reader, const ListedTrial& trial);

// Over the trial's epochs up to `last`. NaN if none has a time.
Seconds mean_epoch_seconds(const SweepReader& reader, std::int64_t trial, std::int64_t last);

// By metric, the name of the source of its last value. Only the trial's last `rows` values are looked at.
Fields latest_sources(const SweepReader& reader, std::int64_t trial, std::int64_t rows);

// Whether its run is stopped by a signal, as after Ctrl-Z.
bool is_suspended(const SweepReader& reader);

// A string that is quick to compute, and changes whenever something that the page shows does.
std::string fingerprint(const SweepReader& reader);

}  // namespace sweep
