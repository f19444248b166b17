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
};

// By number.
std::vector<ListedTrial> list_trials(const SweepReader& reader, bool with_outdated);

// Of a trial's epochs up to `last`. NaN if none has a time.
Seconds mean_epoch_seconds(const SweepReader& reader, std::int64_t trial, std::int64_t last);

// Cheap, and different whenever a run has recorded something since.
std::string fingerprint(const SweepReader& reader);

}  // namespace sweep
