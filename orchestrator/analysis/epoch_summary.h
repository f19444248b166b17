#pragma once

#include <span>

#include "orchestrator/model/timeline.h"

namespace sweep {

// A summary of some of a trial's epochs, to compare with other epochs.
struct EpochSummary {
  Seconds seconds = NAN;  // the median epoch's
  std::size_t epochs = 0;
  Resources resources;
  std::vector<Metric> phases;  // the median seconds of each
  EpochRange range;            // the longest run of them without a gap

  // Use `gauge` for a gauge such as memory, and `rate` (per second) or `per_epoch` for a counter such as CPU
  // time. All are NaN for a missing sensor.
  double gauge(Sensor sensor) const { return resources[sensor]; }
  double rate(Sensor sensor) const { return resources.per_second(sensor); }
  double per_epoch(Sensor sensor) const { return rate(sensor) * seconds; }

  // Whether the sensor readings cover far less time than the epochs claim, as when a script reports made-up
  // times.
  bool is_mostly_unmeasured() const;

  // The fraction of the time that was lost in the run queue, to the hypervisor, and to a cgroup's CPU quota.
  double share_waiting_for_cpu(double usual_cores) const;
  double share_stolen() const;
  double share_throttled() const;
};

using EpochList = std::span<const Epoch* const>;

// `epochs` must point into `timeline`, in ascending order.
EpochSummary summarize_epochs(const Timeline& timeline, EpochList epochs);

}  // namespace sweep
