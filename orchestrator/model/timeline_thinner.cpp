#include "orchestrator/model/timeline_thinner.h"

#include <algorithm>
#include <utility>

#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

Seconds median_of_measured(std::span<const Seconds> times) {
  std::vector<Seconds> measured;
  std::ranges::copy_if(times, std::back_inserter(measured), [](Seconds time) { return !std::isnan(time); });
  return median(measured);
}

}  // namespace

void TimelineThinner::add(Timeline part) {
  thinned_.trial = part.trial;
  thinned_.point = std::move(part.point);
  for (UsageReport& report : part.usage) add_usage(std::move(report));
  for (Epoch& next : part.epochs) {
    for (const auto& [name, value, source, origin] : next.metrics) last_values_[name] = value;
    std::optional<Epoch> epoch = std::exchange(latest_, std::move(next));
    if (!epoch) continue;
    if (is_notable(*epoch)) {
      end_block();
      thinned_.epochs.push_back(std::move(*epoch));
    } else {
      add_to_block(*epoch);
    }
  }
}

// The first reading includes start-up, so it stays apart.
void TimelineThinner::add_usage(UsageReport report) {
  std::vector<UsageReport>& usage = thinned_.usage;
  if (usage.size() < 2 || 2 * usage.back().epochs >= block_size_) return usage.push_back(std::move(report));
  UsageReport& merged = usage.back();
  merged.last_epoch = report.last_epoch;
  merged.ended = report.ended;
  merged.epochs += report.epochs;
  merged.resources.append(report.resources);
}

// It is compared with the slowest recent epoch, so that one which is slow at short intervals stays in the
// medians.
bool TimelineThinner::is_unusually_slow(Seconds seconds) {
  constexpr int kMaxSlowEpochs = 200;
  constexpr Seconds kMinLoss = 1;
  const Seconds usual = std::fmax(slowest_in_block_, slowest_before_block_);
  slowest_in_block_ = std::fmax(slowest_in_block_, seconds);
  if (!(seconds >= 2.5 * usual && seconds >= usual + kMinLoss)) return false;
  if (++slow_epochs_ > kMaxSlowEpochs && seconds < 2 * slowest_kept_) return false;
  slowest_kept_ = std::max(slowest_kept_, seconds);
  return true;
}

bool TimelineThinner::is_notable(const Epoch& epoch) {
  const bool starts_attempt = std::exchange(previous_attempt_, epoch.attempt) != epoch.attempt;
  const bool is_slow = is_unusually_slow(epoch.seconds);
  const bool diverges = !has_diverged_ && std::ranges::any_of(epoch.metrics, [](const Metric& each) {
    return !std::isfinite(each.value);
  });
  has_diverged_ |= diverges;
  return starts_attempt || is_slow || diverges;
}

void TimelineThinner::add_to_block(const Epoch& epoch) {
  if (block_times_.empty()) block_first_ = {epoch.number, epoch.attempt};
  block_last_ = epoch.number;
  block_times_.push_back(epoch.seconds);
  for (const auto& [name, value, source, origin] : epoch.metrics) {
    const CurvePoint point{epoch.number, value};
    const auto [entry, is_new] = block_metrics_.try_emplace(name, Extremes{point, point});
    if (is_new) block_names_.push_back(name);
    auto& [low, high] = entry->second;
    if (value < low.value || std::isnan(low.value)) low = point;
    if (value > high.value || std::isnan(high.value)) high = point;
  }
  if (std::ssize(block_times_) < block_size_) return;
  end_block();
  slowest_before_block_ = std::exchange(slowest_in_block_, NAN);
}

void TimelineThinner::end_block() {
  if (block_times_.empty()) return;
  const std::span<const Seconds> times = block_times_;
  const std::size_t half = times.size() / 2;
  Epoch first{block_first_.number,
              block_first_.attempt,
              median_of_measured(times.first(half)),
              {},
              static_cast<std::int64_t>(half)};
  Epoch last{block_last_,
             first.attempt,
             median_of_measured(times.subspan(half)),
             {},
             std::ssize(times) - first.count};
  for (const std::string& name : std::exchange(block_names_, {})) {
    const auto& [low, high] = block_metrics_.at(name);
    first.metrics.push_back({name, low.epoch < high.epoch ? low.value : high.value});
    last.metrics.push_back({name, low.epoch < high.epoch ? high.value : low.value});
  }
  if (first.count > 0) thinned_.epochs.push_back(std::move(first));
  thinned_.epochs.push_back(std::move(last));
  block_times_.clear();
  block_metrics_.clear();
}

void TimelineThinner::restore_last_values() {
  for (auto epoch = thinned_.epochs.rbegin(); epoch != thinned_.epochs.rend() && !last_values_.empty();
       ++epoch) {
    for (Metric& metric : epoch->metrics) {
      if (const auto last = last_values_.extract(metric.name)) metric.value = last.mapped();
    }
  }
}

Timeline TimelineThinner::finish() && {
  end_block();
  if (latest_) thinned_.epochs.push_back(std::move(*latest_));
  restore_last_values();
  return std::move(thinned_);
}

}  // namespace sweep
