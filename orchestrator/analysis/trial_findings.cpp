#include "orchestrator/analysis/trial_findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/slow_intervals.h"

namespace sweep {
namespace {

using Shape = SlowInterval::Shape;

// Compiling a large model can take a minute, so a first epoch is reported only if it loses more than that.
constexpr double kSlowFirstEpochRatio = 10;
constexpr Seconds kSlowFirstEpochLoss = 60;

// Drops the first epoch of each attempt, unless it shows no warm-up and reports as many metrics as the next.
// A validation pass before any training reports fewer.
std::vector<const Epoch*> comparable_epochs(const std::vector<const Epoch*>& timed) {
  std::vector<const Epoch*> kept;
  for (std::size_t i = 0; i < timed.size(); ++i) {
    const Epoch& epoch = *timed[i];
    const bool is_first = i == 0 || timed[i - 1]->attempt != epoch.attempt;
    const Epoch* next = i + 1 < timed.size() ? timed[i + 1] : nullptr;
    const bool is_typical = next == nullptr ? i == 0
                                            : epoch.seconds <= 1.25 * next->seconds &&
                                                  epoch.metrics.size() >= next->metrics.size();
    if (!is_first || is_typical) kept.push_back(&epoch);
  }
  return kept;
}

EpochList epochs_in(EpochList epochs, IndexRange range) {
  return epochs.subspan(range.begin, range.size());
}

// One large allocation is not a leak: memory must keep rising, and the epoch time with it.
bool grows_with_memory(const Timeline& timeline, EpochList slow, const EpochSummary& normal) {
  const std::size_t third = std::max<std::size_t>(1, slow.size() / 3);
  const EpochSummary early = summarize_epochs(timeline, slow.first(third));
  const EpochSummary late = summarize_epochs(timeline, slow.last(third));
  const double before = normal.gauge(Sensor::kAnonymous);
  const double growth = late.gauge(Sensor::kAnonymous) - before;
  return growth >= std::max(0.01 * before, 2.0 * (1 << 20)) && late.seconds >= 1.1 * early.seconds &&
         late.gauge(Sensor::kAnonymous) - early.gauge(Sensor::kAnonymous) >= 0.2 * growth;
}

// Sensors and profiles are compared by their means, which one pause among a few normal epochs would spoil, as
// for a garbage collection. The longer side of it is kept, unless the slow epochs have such pauses too.
EpochList without_lone_pause(EpochList normal, EpochList slow, const SlowInterval& interval) {
  if (normal.size() < 2) return normal;
  const auto longest = std::ranges::max_element(normal, {}, &Epoch::seconds);
  const Seconds pause = (*longest)->seconds - interval.normal;
  const bool is_large = pause >= interval.normal * std::max(1.0, 0.2 * static_cast<double>(normal.size()));
  const auto has_pause = [&](const Epoch* each) { return each->seconds > interval.slow + pause / 2; };
  if (!is_large || std::ranges::any_of(slow, has_pause)) return normal;
  const auto before = static_cast<std::size_t>(longest - normal.begin());
  return 2 * before >= normal.size() ? normal.first(before) : normal.subspan(before + 1);
}

Finding make_finding(const Timeline& timeline, EpochList epochs, const SlowInterval& interval) {
  const EpochList slow = epochs_in(epochs, interval.slow_range);
  const bool is_ramp = interval.shape == Shape::kRamp;
  const EpochList slowest = is_ramp ? slow.last((slow.size() + 2) / 3) : slow;
  const EpochList normal = without_lone_pause(epochs_in(epochs, interval.normal_range), slowest, interval);
  EpochComparison comparison{summarize_epochs(timeline, normal), summarize_epochs(timeline, slowest)};
  comparison.grows_with_memory = grows_with_memory(timeline, slow, comparison.normal);
  return {.trial = timeline.trial,
          .kind = is_ramp                          ? FindingKind::kRamp
                  : interval.shape == Shape::kStep ? FindingKind::kStep
                                                   : FindingKind::kFromStart,
          .epoch = slow.front()->number,
          .last_epoch = slow.back()->number + (timeline.is_by_step ? slow.back()->count - 1 : 0),
          .normal = interval.normal,
          .slow = interval.slow,
          .explanation = explain_slowdown(comparison),
          .has_ended = interval.slow_range.end < epochs.size(),
          .normal_epochs = comparison.normal.range,
          .slow_epochs = comparison.slow.range};
}

// A cause that comes and goes is one finding, unless it comes back much worse.
void add_or_merge(std::vector<Finding>& findings, Finding finding) {
  const auto earlier = std::ranges::find_if(findings, [&](const Finding& each) {
    return each.kind == finding.kind && each.explanation.cause == finding.explanation.cause &&
           finding.ratio() < 2 * each.ratio();
  });
  if (earlier == findings.end()) return findings.push_back(std::move(finding));
  constexpr std::string_view kAgain = " It came back, most recently ";
  std::string& evidence = earlier->explanation.evidence;
  evidence = fmt::format("{}{}{} slower from epoch {}.", evidence.substr(0, evidence.find(kAgain)), kAgain,
                         format_ratio(finding.ratio()), finding.epoch);
}

std::optional<Finding> check_first_epoch(const Timeline& timeline, EpochList timed,
                                         const EpochSummary& steady) {
  const Epoch& first = *timed.front();
  if (first.seconds < kSlowFirstEpochRatio * steady.seconds ||
      first.seconds - steady.seconds < kSlowFirstEpochLoss)
    return std::nullopt;
  Explanation explanation = explain_slowdown({steady, summarize_epochs(timeline, timed.first(1))});
  if (explanation.cause == Cause::kDiskIo) {
    explanation.advice = "It probably reads or converts its data first. Do that once, outside the sweep.";
  } else if (!is_external(explanation.cause) && explanation.cause != Cause::kWaiting) {
    explanation = {Cause::kWarmUp,
                   explanation.cause == Cause::kUnexplained
                       ? "That is far beyond an ordinary warm-up, and later epochs do not repeat it."
                       : explanation.evidence};
  }
  return Finding{.trial = timeline.trial,
                 .kind = FindingKind::kFirstEpoch,
                 .epoch = first.number,
                 .last_epoch = first.number,
                 .normal = steady.seconds,
                 .slow = first.seconds,
                 .explanation = explanation,
                 .normal_epochs = steady.range,
                 .slow_epochs = {steady.range.trial, first.number, first.number}};
}

}  // namespace

TrialFindings examine_trial(const Timeline& timeline) {
  std::vector<const Epoch*> timed;
  for (const Epoch& epoch : timeline.epochs) {
    if (epoch.seconds > 0 && std::isfinite(epoch.seconds)) timed.push_back(&epoch);
  }
  // A first epoch alone may be mostly warm-up, which must not be taken for the speed of the untimed ones.
  if (timed.size() == 1 && timeline.epochs.size() > 1 && std::isnan(timeline.epochs[1].seconds)) return {};
  std::vector<const Epoch*> epochs = comparable_epochs(timed);
  if (epochs.empty()) return {};
  std::vector<Seconds> times(epochs.size());
  std::ranges::transform(epochs, times.begin(), &Epoch::seconds);

  const std::size_t epochs_per_time =
      static_cast<std::size_t>(timeline.epoch_count()) / timeline.epochs.size();
  TrialFindings result;
  std::vector<const Epoch*> steady = epochs;
  for (const SlowInterval& interval : find_slow_intervals(times, epochs_per_time)) {
    Finding finding = make_finding(timeline, epochs, interval);
    if (finding.explanation.is_expected) continue;
    std::fill_n(steady.begin() + static_cast<std::ptrdiff_t>(interval.slow_range.begin),
                interval.slow_range.size(), nullptr);
    // A slow start is only a warm-up, unless the machine caused it.
    if (interval.shape != Shape::kSlowStart || is_external(finding.explanation.cause))
      add_or_merge(result.findings, std::move(finding));
  }
  std::erase(steady, nullptr);
  if (steady.size() > 1 && steady.front() == timed.front()) steady.erase(steady.begin());
  result.steady = summarize_epochs(timeline, steady);
  if (timeline.is_by_step) {
    for (Finding& finding : result.findings) finding.count_in_steps();
  } else if (timed.size() > 1) {
    result.first_epoch = timed.front()->seconds;
    result.warm_up_ratio = result.first_epoch / std::max(result.steady.seconds, timed[1]->seconds);
    if (auto first = check_first_epoch(timeline, timed, result.steady))
      result.findings.insert(result.findings.begin(), std::move(*first));
  }
  return result;
}

}  // namespace sweep
