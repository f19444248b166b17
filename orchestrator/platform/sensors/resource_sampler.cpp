#include "orchestrator/platform/sensors/resource_sampler.h"

#include <algorithm>
#include <utility>

#include "orchestrator/platform/sensors/cpus.h"

namespace sweep {

using enum Sensor;

ResourceSampler::ResourceSampler(const SensorSources& sources)
    : machine_(sources.machine_root, schedulable_cpus()),
      nvml_(sources.nvml),
      ownership_(sources.processes) {}

void ResourceSampler::begin(std::int64_t id, const MonitoredAttempt& attempt) {
  ownership_.add_guardian(attempt.guardian);
  read_counters();
  read_gauges();
  Resources counters = counters_;
  counters[kMeasuredSeconds] = attempt.began;  // its processes' counters began then
  attempts_.emplace(id,
                    AttemptUsage{{attempt.guardian, attempt.leader}, attempt.visible_gpus, gpus_, counters});
}

// Here kSiblingCpu counts all the trials, and kOtherCpu the whole machine. `accumulate` separates them.
void ResourceSampler::read_counters() {
  ownership_.refresh_if_changed();
  for (auto& [id, usage] : attempts_) trials_cpu_ += usage.tree.read_cpu(ownership_);
  counters_ = machine_.read_counters();
  counters_[kSiblingCpu] = trials_cpu_;
}

void ResourceSampler::read_gauges() {
  gauges_ = machine_.read_gauges();
  gpus_ = nvml_.read();
  gauges_read_at_ = monotonic_seconds();
}

void ResourceSampler::accumulate(AttemptUsage& usage) {
  Resources span = counted_between(std::exchange(usage.counters, counters_), counters_);
  span.overlay(usage.tree.read_all(ownership_.proc()));
  span.overlay(gauges_);
  if (span.has(kCpu)) {
    if (span.has(kOtherCpu)) span[kOtherCpu] = std::max(0.0, span[kOtherCpu] - span[kSiblingCpu]);
    span[kSiblingCpu] = std::max(0.0, span[kSiblingCpu] - span[kCpu]);
    span.overlay(gpu_gauges(gpus_, usage.gpus_at_start, {usage.visible_gpus, usage.tree.pids()}, ownership_));
    span.other_processes = busiest_others_;
  } else {
    // The trial has exited, and its last CPU time would be attributed to other programs.
    span[kOtherCpu] = span[kSiblingCpu] = NAN;
  }
  usage.accumulated.append(span);
  usage.accumulated[kResident] = span[kResident];
}

void ResourceSampler::sample_all() {
  read_counters();
  read_gauges();
  for (auto& [id, usage] : attempts_) accumulate(usage);
}

void ResourceSampler::scan_other_programs() {
  ownership_.refresh();
  busiest_others_ = ownership_.busiest_others(monotonic_seconds());
}

Resources ResourceSampler::take(std::int64_t id) {
  const auto found = attempts_.find(id);
  if (found == attempts_.end()) return {};
  AttemptUsage& usage = found->second;
  read_counters();
  // Prefer a sample from within the epoch to one from its end, when the devices are idle.
  if (!usage.accumulated.has(kMeasuredSeconds)) read_gauges();
  accumulate(usage);
  return std::exchange(usage.accumulated, {});
}

}  // namespace sweep
