#include "orchestrator/model/timeline.h"

#include <algorithm>
#include <utility>

namespace sweep {

double Epoch::metric(std::string_view name) const {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? NAN : found->value;
}

void Timeline::add(const EpochReport& report, int attempt) {
  auto epoch = std::ranges::lower_bound(epochs, report.epoch, {}, &Epoch::number);
  if (report.supersedes) {
    epoch = epochs.erase(epoch, epochs.end());
    std::erase_if(usage, [&](const UsageReport& each) { return each.first_epoch >= report.epoch; });
  }
  if (epoch == epochs.end() || epoch->number != report.epoch)
    epoch = epochs.insert(epoch, {report.epoch, attempt});
  epoch->seconds = report.seconds.value_or(epoch->seconds);
  for (const Metric& metric : report.metrics) {
    set_metric(epoch->metrics, metric);
  }
}

void Timeline::add(const UsageReport& report) {
  if (!usage.empty() && usage.back().first_epoch == report.first_epoch) usage.pop_back();
  usage.push_back(report);
}

std::int64_t Timeline::epoch_count() const {
  std::int64_t total = 0;
  for (const Epoch& epoch : epochs) total += epoch.count;
  return total;
}

Seconds Timeline::median_seconds() const {
  // A window counts once for each of its steps.
  std::vector<std::pair<Seconds, std::int64_t>> times;
  for (const Epoch& epoch : epochs) {
    if (epoch.seconds >= 0) times.emplace_back(epoch.seconds, epoch.count);
  }
  if (times.size() > 1) times.erase(times.begin());
  std::ranges::sort(times);
  std::int64_t left = 0;
  for (const auto& [seconds, count] : times) left += count;
  for (const auto& [seconds, count] : times) {
    left -= 2 * count;
    if (left <= 0) return seconds;
  }
  return NAN;
}

std::optional<Timeline> timeline_by_step(const Timeline& timeline) {
  constexpr std::size_t kMinWindows = 5;
  if (timeline.windows.size() < kMinWindows || std::ssize(timeline.epochs) > kMaxEpochsWithWindows)
    return std::nullopt;
  Timeline by_step{.trial = timeline.trial, .point = timeline.point, .is_by_step = true};
  // So that its times are never compared with those of whole epochs.
  by_step.point.push_back({"timed by", "step"});
  int attempt = 0;
  Seconds began = NAN;
  for (const StepWindow& window : timeline.windows) {
    const UsageReport& usage = window.usage;
    const Seconds seconds = usage.ended - std::exchange(began, usage.ended);
    attempt += window.is_first() ? 1 : 0;
    if (window.is_first()) continue;
    by_step.epochs.push_back(
        {usage.first_epoch, attempt, seconds / static_cast<double>(usage.epochs), {}, usage.epochs});
    by_step.usage.push_back(usage);
  }
  return by_step.epochs.empty() ? std::nullopt : std::optional(std::move(by_step));
}

EpochsProfile profile_of_range(const std::vector<UsageReport>& readings, const EpochRange& range) {
  std::vector<const UsageReport*> within;
  std::vector<const UsageReport*> overlapping;
  for (const UsageReport& reading : readings) {
    if (reading.profile.empty() || reading.last_epoch < range.first || reading.first_epoch > range.last)
      continue;
    const bool has_start_up = !range.is_by_step && reading.first_epoch == 1;
    const bool is_within =
        reading.first_epoch >= range.first && reading.last_epoch <= range.last && !has_start_up;
    (is_within ? within : overlapping).push_back(&reading);
  }
  EpochsProfile merged;
  if (within.empty() && !overlapping.empty())
    merged.wider_range = {range.trial, overlapping.front()->first_epoch, overlapping.back()->last_epoch,
                          range.is_by_step};
  for (const UsageReport* reading : spread_for_profile(within.empty() ? overlapping : within)) {
    merged.profile.append(decode_profile(reading->profile));
    merged.epochs += reading->epochs;
  }
  return merged;
}

std::string_view phase_of(std::string_view metric) {
  for (const std::string_view suffix : {"_seconds", "_time"}) {
    if (!metric.ends_with(suffix)) continue;
    const std::string_view phase = metric.substr(0, metric.size() - suffix.size());
    return phase == "epoch" || phase == "total" || phase == "elapsed" ? "" : phase;
  }
  return "";
}

}  // namespace sweep
