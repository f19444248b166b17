#include "orchestrator/exec/local/epoch_profiler.h"

#include <utility>

#include "orchestrator/model/timeline.h"

namespace sweep {

void EpochProfiler::collect() {
  const Profile samples = profiler_.take(id_);
  in_epoch_.append(samples);
  if (latest_epoch_ <= kMaxEpochsWithWindows) in_window_.append(samples);
}

void EpochProfiler::on_epoch(const EpochReport& report) {
  if (report.supersedes) {
    by_epoch_.clear();
    latest_epoch_ = 0;
  }
  // As in `EpochMeter`, an epoch that reports again is extended only if its time changes too.
  if (report.epoch < latest_epoch_ || (report.epoch == latest_epoch_ && !report.seconds)) return;
  latest_epoch_ = report.epoch;
  collect();
  if (in_epoch_.samples > 0) by_epoch_[report.epoch].append(std::exchange(in_epoch_, {}));
}

std::string EpochProfiler::profile_of(const UsageReport& reading) {
  by_epoch_.erase(by_epoch_.begin(), by_epoch_.lower_bound(reading.first_epoch));
  Profile all;
  for (const auto& [epoch, profile] : by_epoch_) {
    if (epoch <= reading.last_epoch) all.append(profile);
  }
  return encode_profile(std::move(all));
}

std::string EpochProfiler::profile_of(const StepWindow& window) {
  collect();
  Profile samples = std::exchange(in_window_, {});
  return window.is_first() ? "" : encode_profile(std::move(samples));
}

}  // namespace sweep
