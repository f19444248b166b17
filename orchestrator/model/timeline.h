#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "orchestrator/model/events.h"
#include "orchestrator/model/profile.h"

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
  // Of the timed epochs, without the first unless it is the only one. NaN if there are none.
  Seconds median_seconds() const;
  void add(const EpochReport& report, int attempt = 1);
  void add(const UsageReport& report);
};

// A trial with more epochs than this is diagnosed by them, and its steps are not timed.
inline constexpr std::int64_t kMaxEpochsWithWindows = 3;

// For a trial with few epochs and enough windows: a timeline with a window in place of each epoch. Its number
// is the window's first step, and its time is that of one step.
std::optional<Timeline> timeline_by_step(const Timeline& timeline);

// Merges the profiles of the readings that lie within the range. Only if there are none does it take those
// that also cover other epochs, or start-up.
EpochsProfile profile_of_range(const std::vector<UsageReport>& readings, const EpochRange& range);

// As many of the items as a profile needs, with the first and the last. They are spread by the golden ratio,
// since an even spread could keep step with a checkpoint or a validation.
template <typename Item>
std::vector<Item> spread_for_profile(const std::vector<Item>& items) {
  constexpr std::size_t kMaxReadings = 100;
  if (items.size() <= kMaxReadings) return items;
  const double stride = static_cast<double>(items.size() - 1) / (kMaxReadings - 1);
  std::vector<Item> chosen;
  for (double i = 0; chosen.size() + 1 < kMaxReadings; ++i)
    chosen.push_back(items[static_cast<std::size_t>((i + std::fmod(i * std::numbers::phi, 1)) * stride)]);
  chosen.push_back(items.back());
  return chosen;
}

// The part of an epoch that a metric times: "train" for train_seconds or train_time. Returns an empty text
// for any other kind of metric.
std::string_view phase_of(std::string_view metric);

}  // namespace sweep
