#include "orchestrator/analysis/shapes.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

using Times = std::span<const Seconds>;
using Shape = SlowStretch::Shape;

constexpr double kSlow = 1.5;

double median_of(Times times, Range range) {
  return median(times.subspan(range.begin, range.size()));
}

// A running median of three: it drops lone outliers, and leaves edges where they are.
std::vector<Seconds> without_outliers(Times times) {
  std::vector<Seconds> smooth(times.begin(), times.end());
  for (std::size_t i = 1; i + 1 < times.size(); ++i) smooth[i] = median_of(times, {i - 1, i + 2});
  const Seconds before_last = times[times.size() - 2];
  const double trend = times.size() > 2 ? std::clamp(before_last / times[times.size() - 3], 1.0, 2.0) : 1;
  if (times.back() > kSlow * trend * before_last || times.back() * kSlow < before_last)
    smooth.back() = before_last;
  return smooth;
}

// A rise with no one jump that makes up most of it, and no fall.
std::optional<SlowStretch> find_ramp(Times times, double largest_part) {
  constexpr std::size_t kMostBlocks = 12;
  const std::size_t count = std::min(times.size(), kMostBlocks);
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
  if (levels.back() < kSlow * levels.front() || (largest_jump > largest_part * rise && !is_compounding))
    return std::nullopt;
  std::size_t begin = times.size();
  while (begin > 1 && times[begin - 1] > 1.2 * levels.front()) --begin;
  return SlowStretch{Shape::kRamp, {begin, times.size()}, {0, begin}, levels.front(), levels.back()};
}

// A ramp may follow a long warm-up, and may end before the series does.
std::optional<SlowStretch> find_inner_ramp(Times times) {
  if (auto whole = find_ramp(times, 0.45)) return whole;
  const std::size_t end = static_cast<std::size_t>(std::ranges::max_element(times) - times.begin()) + 1;
  const auto begin = static_cast<std::size_t>(std::ranges::min_element(times.first(end)) - times.begin());
  // Ends that are chosen for being extreme need more behind them.
  auto ramp = end - begin >= std::max<std::size_t>(10, times.size() / 3)
                  ? find_ramp(times.subspan(begin, end - begin), 0.3)
                  : std::nullopt;
  if (!ramp || ramp->slow < 1.7 * ramp->normal) return std::nullopt;
  ramp->normal_range = {begin, begin + ramp->normal_range.end};
  ramp->slow_range = {ramp->normal_range.end, end};
  return ramp;
}

// The spread of the logarithms, from the differences between neighbours, which a step hardly moves.
double noise_of(Times times) {
  constexpr double kLeastNoise = 0.04;
  constexpr double kDeviationsPerMedianDifference = 1.048;
  std::vector<double> differences;
  for (std::size_t i = 1; i < times.size(); ++i)
    differences.push_back(std::abs(std::log(times[i] / times[i - 1])));
  // Among few epochs the step itself would be the median.
  return times.size() < 6 ? kLeastNoise
                          : std::max(kLeastNoise, kDeviationsPerMedianDifference * median(differences));
}

// Binary segmentation of the logarithms, for as long as a split explains more than noise would.
std::vector<Range> level_segments(Times times, double noise) {
  constexpr std::size_t kMostSegments = 200;
  std::vector<double> sums = {0};
  for (const Seconds time : times) sums.push_back(sums.back() + std::log(time));
  const auto fit = [&](std::size_t begin, std::size_t end) {
    return std::pow(sums[end] - sums[begin], 2) / static_cast<double>(end - begin);
  };
  const double penalty = 3 * noise * noise * std::log(static_cast<double>(times.size()));
  std::vector<Range> segments = {{0, times.size()}};
  for (std::size_t i = 0; i < segments.size() && segments.size() < kMostSegments;) {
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
  std::ranges::sort(segments, {}, &Range::begin);
  return segments;
}

std::vector<SlowStretch> find_steps(Times times, const std::vector<Range>& segments) {
  std::vector<SlowStretch> steps;
  std::vector<Seconds> normal_times;
  Range normal_range;
  Seconds normal = NAN;
  for (const Range segment : segments) {
    const Seconds level = median_of(times, segment);
    if (level >= kSlow * normal) {
      const Range last = steps.empty() ? Range() : steps.back().slow_range;
      // A much worse level may have a cause of its own.
      if (last.end != segment.begin || (last.size() >= 3 && level >= 2.5 * median_of(times, last)))
        steps.push_back({Shape::kStep, segment, normal_range, normal});
      steps.back().slow_range.end = segment.end;
      continue;
    }
    // It is what came before that was slow. A short fast spell proves nothing of the kind.
    if (level * kSlow <= normal && segment.size() >= std::max<std::size_t>(2, normal_times.size() / 3)) {
      if (steps.empty()) steps.push_back({Shape::kSlowStart, normal_range, segment, level});
      normal_times.clear();
      normal_range.begin = segment.begin;
    }
    if (normal_range.end != segment.begin) normal_range.begin = segment.begin;
    normal_range.end = segment.end;
    const Times joining = times.subspan(segment.begin, segment.size());
    normal_times.insert(normal_times.end(), joining.begin(), joining.end());
    normal = median(normal_times);
  }
  for (SlowStretch& step : steps) step.slow = median_of(times, step.slow_range);
  return steps;
}

// Few times on either side need a larger ratio.
bool is_convincing(const SlowStretch& stretch, Times times) {
  const double ratio = stretch.slow / stretch.normal;
  const std::size_t slow_count = stretch.slow_range.size();
  const std::size_t normal_count = std::max(stretch.slow_range.begin, stretch.normal_range.size());
  if (slow_count < 2 || (slow_count == 2 && ratio < 3)) return false;
  if (stretch.shape != Shape::kRamp && ratio < (normal_count == 1 ? 2 : normal_count == 2 ? 1.8 : kSlow))
    return false;
  const Times so_far = times.first(stretch.slow_range.end);
  const Seconds lost = (stretch.slow - stretch.normal) * static_cast<double>(slow_count);
  const bool is_blip =
      so_far.size() < times.size() && lost < 0.02 * std::reduce(so_far.begin(), so_far.end());
  return !is_blip && is_worth_reporting(stretch.normal, stretch.slow,
                                        stretch.shape == Shape::kRamp ? slow_count / 2 : slow_count);
}

// As checkpoints are: at even intervals from the start, and not growing.
bool is_routine(const std::vector<SlowStretch>& spikes) {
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

std::vector<SlowStretch> find_spikes(Times times, const std::vector<SlowStretch>& found) {
  constexpr Seconds kGreatLoss = 600;
  constexpr Seconds kLeastLoss = 10;
  std::vector<SlowStretch> spikes;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const auto holds_it = [&](const SlowStretch& each) {
      return each.slow_range.begin <= i && i < each.slow_range.end;
    };
    if (times[i] < kLeastLoss || std::ranges::any_of(found, holds_it)) continue;
    const Range before = {i - std::min<std::size_t>(i, 5), i};
    const Seconds normal = median_of(times, before);
    const Seconds lost = times[i] - normal;
    if ((times[i] >= 4 * normal && lost >= kLeastLoss) || (times[i] >= 2.5 * normal && lost >= kGreatLoss))
      spikes.push_back({Shape::kStep, {i, i + 1}, before, normal, times[i]});
  }
  if (!is_routine(spikes)) return spikes;
  // Of those, only one that stands out from the others is news.
  std::ranges::sort(spikes, std::greater(), &SlowStretch::slow);
  spikes.resize(spikes[0].slow >= 2 * spikes[1].slow ? 1 : 0);
  return spikes;
}

}  // namespace

bool is_worth_reporting(Seconds normal, Seconds slow, std::size_t count) {
  const Seconds lost = (slow - normal) * static_cast<double>(count);
  return (slow >= 2 * normal && lost >= 0.25) || (slow >= kSlow * normal && lost >= 2);
}

std::vector<SlowStretch> find_slow_stretches(Times times) {
  if (times.size() < 2) return {};
  const std::vector<Seconds> smooth = without_outliers(times);
  std::vector<SlowStretch> found = find_steps(times, level_segments(smooth, noise_of(times)));
  if (const auto ramp = find_inner_ramp(smooth); ramp && is_convincing(*ramp, times)) {
    // The steps up a ramp are the ramp.
    std::erase_if(found,
                  [&](const SlowStretch& step) { return step.slow_range.begin < ramp->slow_range.end; });
    found.push_back(*ramp);
  }
  // Between times printed as whole seconds, 1 and 2 may be 1.4 and 1.6.
  const bool is_coarse = std::ranges::all_of(times, [](Seconds time) { return time == std::round(time); });
  std::erase_if(found, [&](const SlowStretch& stretch) {
    return !is_convincing(stretch, times) || (is_coarse && stretch.slow - stretch.normal <= 1);
  });
  for (const SlowStretch& spike : find_spikes(times, found)) found.push_back(spike);
  std::ranges::sort(found, {}, [](const SlowStretch& stretch) { return stretch.slow_range.begin; });
  return found;
}

}  // namespace sweep
