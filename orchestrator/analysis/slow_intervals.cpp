#include "orchestrator/analysis/slow_intervals.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

using TimeSeries = std::span<const Seconds>;
using Shape = SlowInterval::Shape;

constexpr double kSlowRatio = 1.5;

double median_of(TimeSeries times, IndexRange range) {
  return median(times.subspan(range.begin, range.size()));
}

// A running median of three, which removes single outliers and leaves steps where they are.
std::vector<Seconds> without_outliers(TimeSeries times) {
  std::vector<Seconds> smooth(times.begin(), times.end());
  for (std::size_t i = 1; i + 1 < times.size(); ++i) smooth[i] = median_of(times, {i - 1, i + 2});
  const Seconds before_last = times[times.size() - 2];
  const double trend = times.size() > 2 ? std::clamp(before_last / times[times.size() - 3], 1.0, 2.0) : 1;
  if (times.back() > kSlowRatio * trend * before_last || times.back() * kSlowRatio < before_last)
    smooth.back() = before_last;
  return smooth;
}

// Finds a gradual rise: one with no large fall, and no single jump of more than `max_jump_share` of it.
// Compounding growth may have larger jumps.
std::optional<SlowInterval> find_ramp(TimeSeries times, double max_jump_share) {
  constexpr std::size_t kMaxBlocks = 12;
  const std::size_t count = std::min(times.size(), kMaxBlocks);
  if (count < 4) return std::nullopt;
  std::vector<double> levels(count);
  for (std::size_t i = 0; i < count; ++i)
    levels[i] = median_of(times, {i * times.size() / count, (i + 1) * times.size() / count});
  const double rise = levels.back() - levels.front();
  double largest_jump = 0;
  int clear_rises = 0;
  for (std::size_t i = 1; i < count; ++i) {
    if (levels[i - 1] - levels[i] > 0.3 * rise) return std::nullopt;
    largest_jump = std::max(largest_jump, levels[i] - levels[i - 1]);
    clear_rises = levels[i] > 1.2 * levels[i - 1] ? clear_rises + 1 : 0;
  }
  const bool is_compounding = clear_rises >= 3;
  if (levels.back() < kSlowRatio * levels.front() ||
      (largest_jump > max_jump_share * rise && !is_compounding))
    return std::nullopt;
  std::size_t begin = times.size();
  while (begin > 1 && times[begin - 1] > 1.2 * levels.front()) --begin;
  return SlowInterval{Shape::kRamp, {begin, times.size()}, {0, begin}, levels.front(), levels.back()};
}

// Also tries from the fastest time to the slowest, since a ramp may follow a long warm-up or end early.
std::optional<SlowInterval> find_inner_ramp(TimeSeries times) {
  if (auto whole = find_ramp(times, 0.45)) return whole;
  const std::size_t end = static_cast<std::size_t>(std::ranges::max_element(times) - times.begin()) + 1;
  const auto begin = static_cast<std::size_t>(std::ranges::min_element(times.first(end)) - times.begin());
  // Choosing the extremes as ends exaggerates the rise, so this needs stronger evidence.
  auto ramp = end - begin >= std::max<std::size_t>(10, times.size() / 3)
                  ? find_ramp(times.subspan(begin, end - begin), 0.3)
                  : std::nullopt;
  if (!ramp || ramp->slow < 1.7 * ramp->normal) return std::nullopt;
  ramp->normal_range = {begin, begin + ramp->normal_range.end};
  ramp->slow_range = {ramp->normal_range.end, end};
  return ramp;
}

// Estimates the standard deviation of the log times from the differences between neighbours, so that a step
// hardly affects it.
double estimate_noise(TimeSeries times) {
  constexpr double kMinNoise = 0.04;
  constexpr double kDeviationsPerMedianDifference = 1.048;
  std::vector<double> differences;
  for (std::size_t i = 1; i < times.size(); ++i)
    differences.push_back(std::abs(std::log(times[i] / times[i - 1])));
  // With few times, the median difference could be the step itself.
  return times.size() < 6 ? kMinNoise
                          : std::max(kMinNoise, kDeviationsPerMedianDifference * median(differences));
}

// Change-point detection by binary segmentation of the log times. It splits for as long as a split explains
// more than noise would.
std::vector<IndexRange> split_into_segments(TimeSeries times, double noise) {
  constexpr std::size_t kMaxSegments = 200;
  std::vector<double> sums = {0};
  for (const Seconds time : times) sums.push_back(sums.back() + std::log(time));
  const auto fit = [&](std::size_t begin, std::size_t end) {
    return std::pow(sums[end] - sums[begin], 2) / static_cast<double>(end - begin);
  };
  const double penalty = 3 * noise * noise * std::log(static_cast<double>(times.size()));
  std::vector<IndexRange> segments = {{0, times.size()}};
  for (std::size_t i = 0; i < segments.size() && segments.size() < kMaxSegments;) {
    const auto [begin, end] = segments[i];
    double best_gain = penalty;
    std::size_t best_split = begin;
    for (std::size_t split = begin + 1; split < end; ++split) {
      const double gain = fit(begin, split) + fit(split, end) - fit(begin, end);
      if (gain > best_gain) std::tie(best_gain, best_split) = std::pair(gain, split);
    }
    if (best_split == begin) {
      ++i;
    } else {
      segments[i].end = best_split;
      segments.push_back({best_split, end});
    }
  }
  std::ranges::sort(segments, {}, &IndexRange::begin);
  return segments;
}

// Compares each segment with the median of the normal times before it.
std::vector<SlowInterval> find_steps(TimeSeries times, const std::vector<IndexRange>& segments) {
  std::vector<SlowInterval> steps;
  std::vector<Seconds> normal_times;
  IndexRange normal_range;
  Seconds normal = NAN;
  for (const IndexRange segment : segments) {
    const Seconds level = median_of(times, segment);
    if (level >= kSlowRatio * normal) {
      const IndexRange last = steps.empty() ? IndexRange() : steps.back().slow_range;
      // A much worse level may have a cause of its own.
      if (last.end != segment.begin || (last.size() >= 3 && level >= 2.5 * median_of(times, last)))
        steps.push_back({Shape::kStep, segment, normal_range, normal});
      steps.back().slow_range.end = segment.end;
      continue;
    }
    // This segment is much faster, so the earlier times were the slow ones. A short segment does not show
    // that.
    if (level * kSlowRatio <= normal && segment.size() >= std::max<std::size_t>(2, normal_times.size() / 3)) {
      if (steps.empty()) steps.push_back({Shape::kSlowStart, normal_range, segment, level});
      normal_times.clear();
      normal_range.begin = segment.begin;
    }
    if (normal_range.end != segment.begin) normal_range.begin = segment.begin;
    normal_range.end = segment.end;
    const TimeSeries segment_times = times.subspan(segment.begin, segment.size());
    normal_times.insert(normal_times.end(), segment_times.begin(), segment_times.end());
    normal = median(normal_times);
  }
  for (SlowInterval& step : steps) step.slow = median_of(times, step.slow_range);
  return steps;
}

// The fewer slow or normal times there are, the larger the ratio must be.
bool is_significant(const SlowInterval& interval, TimeSeries times, std::size_t epochs_per_time) {
  const double ratio = interval.slow / interval.normal;
  const std::size_t slow_count = interval.slow_range.size();
  const std::size_t normal_count = std::max(interval.slow_range.begin, interval.normal_range.size());
  if (slow_count < 2 || (slow_count == 2 && ratio < 3)) return false;
  if (interval.shape != Shape::kRamp && ratio < (normal_count == 1   ? 2
                                                 : normal_count == 2 ? 1.8
                                                                     : kSlowRatio))
    return false;
  const TimeSeries so_far = times.first(interval.slow_range.end);
  const Seconds lost = (interval.slow - interval.normal) * static_cast<double>(slow_count);
  const bool is_negligible =
      so_far.size() < times.size() && lost < 0.02 * std::reduce(so_far.begin(), so_far.end());
  return !is_negligible &&
         is_worth_reporting(interval.normal, interval.slow,
                            epochs_per_time * (interval.shape == Shape::kRamp ? slow_count / 2 : slow_count));
}

// Whether the spikes look like checkpoints: evenly spaced from the start, and not growing.
bool is_periodic(const std::vector<SlowInterval>& spikes) {
  if (spikes.size() < 2 || (spikes.size() == 2 && spikes[0].slow > 15 * spikes[0].normal)) return false;
  std::vector<double> gaps;
  for (std::size_t i = 1; i < spikes.size(); ++i)
    gaps.push_back(static_cast<double>(spikes[i].slow_range.begin - spikes[i - 1].slow_range.begin));
  const double gap = median(gaps);
  const auto even =
      std::ranges::count_if(gaps, [&](double each) { return std::abs(each - gap) <= 1 + 0.1 * gap; });
  return 2 * even >= std::ssize(gaps) &&
         static_cast<double>(spikes.front().slow_range.begin) <= 1.1 * gap + 1 &&
         spikes.back().slow < 3 * spikes.front().slow;
}

// Finds single very slow times outside the intervals in `found`.
std::vector<SlowInterval> find_spikes(TimeSeries times, const std::vector<SlowInterval>& found) {
  constexpr Seconds kLargeLoss = 600;
  constexpr Seconds kMinLoss = 10;
  std::vector<SlowInterval> spikes;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const auto contains_index = [&](const SlowInterval& each) {
      return each.slow_range.begin <= i && i < each.slow_range.end;
    };
    if (times[i] < kMinLoss || std::ranges::any_of(found, contains_index)) continue;
    const IndexRange before = {i - std::min<std::size_t>(i, 5), i};
    const Seconds normal = median_of(times, before);
    const Seconds lost = times[i] - normal;
    if ((times[i] >= 4 * normal && lost >= kMinLoss) || (times[i] >= 2.5 * normal && lost >= kLargeLoss))
      spikes.push_back({Shape::kStep, {i, i + 1}, before, normal, times[i]});
  }
  if (!is_periodic(spikes)) return spikes;
  // Among periodic spikes, report only one that is much slower than the others.
  std::ranges::sort(spikes, std::greater(), &SlowInterval::slow);
  spikes.resize(spikes[0].slow >= 2 * spikes[1].slow ? 1 : 0);
  return spikes;
}

}  // namespace

bool is_worth_reporting(Seconds normal, Seconds slow, std::size_t count) {
  const Seconds lost = (slow - normal) * static_cast<double>(count);
  return (slow >= 2 * normal && lost >= 0.25) || (slow >= kSlowRatio * normal && lost >= 2);
}

std::vector<SlowInterval> find_slow_intervals(TimeSeries times, std::size_t epochs_per_time) {
  if (times.size() < 2) return {};
  const std::vector<Seconds> smooth = without_outliers(times);
  std::vector<SlowInterval> found = find_steps(times, split_into_segments(smooth, estimate_noise(times)));
  if (const auto ramp = find_inner_ramp(smooth); ramp && is_significant(*ramp, times, epochs_per_time)) {
    // A ramp also looks like a series of steps, which must not be reported too.
    std::erase_if(found,
                  [&](const SlowInterval& step) { return step.slow_range.begin < ramp->slow_range.end; });
    found.push_back(*ramp);
  }
  // Times that were printed as whole seconds may differ only by rounding: 1 and 2 may be 1.4 and 1.6.
  const bool is_rounded = std::ranges::all_of(times, [](Seconds time) { return time == std::round(time); });
  std::erase_if(found, [&](const SlowInterval& interval) {
    return !is_significant(interval, times, epochs_per_time) ||
           (is_rounded && interval.slow - interval.normal <= 1);
  });
  for (const SlowInterval& spike : find_spikes(times, found)) found.push_back(spike);
  std::ranges::sort(found, {}, [](const SlowInterval& interval) { return interval.slow_range.begin; });
  return found;
}

}  // namespace sweep
