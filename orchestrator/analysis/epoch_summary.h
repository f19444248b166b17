#pragma once

#include <span>

#include "orchestrator/model/timeline.h"

namespace sweep {

// Some epochs of a trial, summed up for comparing with others.
struct EpochSummary {
  Seconds seconds = NAN;  // the median epoch's
  std::size_t epochs = 0;
  Resources resources;
  std::vector<Metric> phases;  // the median seconds of each

  double level(Sensor sensor) const { return resources[sensor]; }
  double rate(Sensor sensor) const { return resources.per_second(sensor); }
  double per_epoch(Sensor sensor) const { return rate(sensor) * seconds; }

  // Its readings span far less time than its epochs, as when a script states times of its own making.
  bool is_mostly_unseen() const;

  // The parts of its time that it lost in each way.
  double share_waiting_for_cpu(double usual_cores) const;
  double share_stolen() const;
  double share_throttled() const;
};

using EpochList = std::span<const Epoch* const>;

// The epochs must be the timeline's, and ascending.
EpochSummary summarize_epochs(const Timeline& timeline, EpochList epochs);

}  // namespace sweep
