#pragma once

#include <vector>

#include "orchestrator/model/events.h"

namespace sweep {

// The duration and the metrics of one epoch.
struct Epoch {
  std::int64_t number = 1;
  int attempt = 1;
  Seconds seconds = NAN;
  std::vector<Metric> metrics;
  std::int64_t count = 1;  // how many epochs it stands for; see `TimelineThinner`

  double metric(std::string_view name) const;  // NaN when it was not reported
};

// One trial's epochs and their resource usage, as the store holds them.
struct Timeline {
  std::optional<std::int64_t> trial;  // nullopt when read from a saved log
  Point point;
  std::vector<Epoch> epochs;        // ascending
  std::vector<UsageReport> usage;   // ascending
  std::vector<StepWindow> windows;  // ascending; present only if the epochs are too few to diagnose
  bool is_by_step = false;          // see `timeline_by_step`

  std::int64_t epoch_count() const;
  void add(const EpochReport& report, int attempt = 1);
  void add(const UsageReport& report);
};

// A trial with more epochs than this is diagnosed by them, and its steps are not timed.
inline constexpr std::int64_t kMaxEpochsWithWindows = 3;

// For a trial with few epochs and enough windows: a timeline with a window in place of each epoch. Its number
// is the window's first step, and its time is that of one step.
std::optional<Timeline> timeline_by_step(const Timeline& timeline);

// The part of an epoch that a metric times: "train" for train_seconds or train_time. Returns an empty text
// for any other kind of metric.
std::string_view phase_of(std::string_view metric);

}  // namespace sweep
