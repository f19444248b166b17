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

void ResourceSampler::begin(std::int64_t id, const MonitoredAttempt& subject) {
  ownership_.add_guardian(subject.guardian);
  read_shared();
  read_levels();
  Resources counters = counters_;
  counters[kMeasuredSeconds] = subject.began;  // its processes count from their birth
  accounts_.emplace(id, Account{{subject.guardian, subject.leader}, subject.visible_gpus, gpus_, counters});
}

// Until `gather` takes them apart, kSiblingCpu counts all our trials, and kOtherCpu the whole machine.
void ResourceSampler::read_shared() {
  ownership_.refresh_if_changed();
  for (auto& [id, account] : accounts_) trials_cpu_ += account.tree.read_cpu(ownership_);
  counters_ = machine_.read_counters();
  counters_[kSiblingCpu] = trials_cpu_;
}

void ResourceSampler::read_levels() {
  levels_ = machine_.read_levels();
  gpus_ = nvml_.read();
  levels_read_at_ = monotonic_seconds();
}

void ResourceSampler::gather(Account& account) {
  Resources span = counted_between(std::exchange(account.counters, counters_), counters_);
  span.overlay(account.tree.read_all(ownership_.proc()));
  span.overlay(levels_);
  if (span.has(kCpu)) {
    if (span.has(kOtherCpu)) span[kOtherCpu] = std::max(0.0, span[kOtherCpu] - span[kSiblingCpu]);
    span[kSiblingCpu] = std::max(0.0, span[kSiblingCpu] - span[kCpu]);
    span.overlay(
        gpu_levels(gpus_, account.gpus_at_start, {account.visible_gpus, account.tree.pids()}, ownership_));
    span.other_processes = busiest_;
  } else {
    // Its last work would pass for another program's.
    span[kOtherCpu] = span[kSiblingCpu] = NAN;
  }
  account.gathered.append(span);
  account.gathered[kResident] = span[kResident];
}

void ResourceSampler::sample_all() {
  read_shared();
  read_levels();
  for (auto& [id, account] : accounts_) gather(account);
}

void ResourceSampler::survey() {
  ownership_.refresh();
  busiest_ = ownership_.busiest_others(monotonic_seconds());
}

Resources ResourceSampler::take(std::int64_t id) {
  const auto found = accounts_.find(id);
  if (found == accounts_.end()) return {};
  Account& account = found->second;
  read_shared();
  // A sample from within the epoch is better than one from its end, when the devices rest.
  if (!account.gathered.has(kMeasuredSeconds)) read_levels();
  gather(account);
  return std::exchange(account.gathered, {});
}

}  // namespace sweep
