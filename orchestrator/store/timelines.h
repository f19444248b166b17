#pragma once

#include <functional>

#include "orchestrator/model/timeline.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Visits each trial from `first` to `last` that has epochs or windows, including outdated ones, one at a
// time. In a large sweep that is running, a timeline may be a little newer than the reader's snapshot. A
// trial of more than 20,000 epochs, or fewer if it has many metrics, is thinned; see `TimelineThinner`.
void each_timeline(const SweepReader& reader, const std::function<void(const Timeline&)>& visit,
                   std::int64_t first = 0, std::int64_t last = INT64_MAX);

// Visits all the epochs of one trial, unthinned, a bounded number at a time. A reading is in the part that
// has its first epoch. The parts have no `point`.
void each_timeline_part(const SweepReader& reader, std::int64_t trial,
                        const std::function<void(const Timeline&)>& visit);

// Empty for a trial without epochs.
Timeline load_timeline(const SweepReader& reader, std::int64_t trial);

// The one that the doctor examines: by step, if the trial is timed that way.
Timeline load_timed_timeline(const SweepReader& reader, std::int64_t trial);

std::int64_t count_epochs(const SweepReader& reader, std::int64_t trial);

// Windows of steps count too.
bool has_more_epochs_than(const SweepReader& reader, std::int64_t count);

// When an attempt ran.
struct AttemptSpan {
  std::int64_t trial = 0;
  int attempt = 0;
  std::string state;
  Seconds start = 0;  // since the sweep's first attempt
  Seconds seconds = NAN;
  Seconds startup = NAN;
};
// In order of their start.
std::vector<AttemptSpan> attempt_spans(const SweepReader& reader);

}  // namespace sweep
