#include "orchestrator/analysis/trial_findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/shapes.h"

namespace sweep {
namespace {

using Shape = SlowStretch::Shape;

// Compiling a large model may well take a minute, so it takes more than that to be an alarm.
constexpr double kOutsizedRatio = 10;
constexpr Seconds kOutsizedLoss = 60;

// Those with a time, less the first of each attempt. That one stays if it shows no warm-up and reports all
// that the next does, which a validation before any training would not.
std::vector<const Epoch*> comparable_epochs(const std::vector<const Epoch*>& timed) {
  std::vector<const Epoch*> kept;
  for (std::size_t i = 0; i < timed.size(); ++i) {
    const Epoch& epoch = *timed[i];
    const bool is_first = i == 0 || timed[i - 1]->attempt != epoch.attempt;
    const Epoch* next = i + 1 < timed.size() ? timed[i + 1] : nullptr;
    const bool is_ordinary = next == nullptr ? i == 0
                                             : epoch.seconds <= 1.25 * next->seconds &&
                                                   epoch.metrics.size() >= next->metrics.size();
    if (!is_first || is_ordinary) kept.push_back(&epoch);
  }
  return kept;
}

EpochList part(EpochList epochs, Range range) {
  return epochs.subspan(range.begin, range.size());
}

// One large allocation is no leak: memory must go on rising, and the time with it.
bool climbs_with_memory(const Timeline& timeline, EpochList slow, const EpochSummary& normal) {
  const std::size_t third = std::max<std::size_t>(1, slow.size() / 3);
  const EpochSummary early = summarize_epochs(timeline, slow.first(third));
  const EpochSummary late = summarize_epochs(timeline, slow.last(third));
  const double before = normal.level(Sensor::kAnonymous);
  const double growth = late.level(Sensor::kAnonymous) - before;
  return growth >= std::max(0.01 * before, 2.0 * (1 << 20)) && late.seconds >= 1.1 * early.seconds &&
         late.level(Sensor::kAnonymous) - early.level(Sensor::kAnonymous) >= 0.2 * growth;
}

Finding finding_of(const Timeline& timeline, EpochList epochs, const SlowStretch& stretch) {
  const EpochList slow = part(epochs, stretch.slow_range);
  const bool is_ramp = stretch.shape == Shape::kRamp;
  Contrast contrast{summarize_epochs(timeline, part(epochs, stretch.normal_range)),
                    summarize_epochs(timeline, is_ramp ? slow.last((slow.size() + 2) / 3) : slow)};
  contrast.climbs_with_memory = climbs_with_memory(timeline, slow, contrast.normal);
  return {.trial = timeline.trial,
          .kind = is_ramp                         ? FindingKind::kRamp
                  : stretch.shape == Shape::kStep ? FindingKind::kStep
                                                  : FindingKind::kFromStart,
          .epoch = slow.front()->number,
          .last_epoch = slow.back()->number,
          .normal = stretch.normal,
          .slow = stretch.slow,
          .explanation = explain(contrast),
          .has_ended = stretch.slow_range.end < epochs.size()};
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

std::optional<Finding> outsized_first_epoch(const Timeline& timeline, EpochList timed,
                                            const EpochSummary& steady) {
  const Epoch& first = *timed.front();
  if (first.seconds < kOutsizedRatio * steady.seconds || first.seconds - steady.seconds < kOutsizedLoss)
    return std::nullopt;
  Explanation explanation = explain({steady, summarize_epochs(timeline, timed.first(1))});
  if (explanation.cause == Cause::kDiskIo) {
    explanation.advice = "It probably reads or converts its data first. Do that once, outside the sweep.";
  } else if (!is_external(explanation.cause) && explanation.cause != Cause::kWaiting) {
    explanation = {Cause::kWarmUp,
                   explanation.cause == Cause::kUnexplained
                       ? "That is far beyond an ordinary warm-up, and later epochs do not repeat it."
                       : explanation.evidence};
  }
  return Finding{timeline.trial, FindingKind::kFirstEpoch, first.number,
                 first.number,   steady.seconds,           first.seconds,
                 explanation};
}

}  // namespace

TrialFindings examine_trial(const Timeline& timeline) {
  std::vector<const Epoch*> timed;
  for (const Epoch& epoch : timeline.epochs) {
    if (epoch.seconds > 0 && std::isfinite(epoch.seconds)) timed.push_back(&epoch);
  }
  std::vector<const Epoch*> epochs = comparable_epochs(timed);
  if (epochs.empty()) return {};
  std::vector<Seconds> times(epochs.size());
  std::ranges::transform(epochs, times.begin(), &Epoch::seconds);

  TrialFindings result;
  std::vector<const Epoch*> steady = epochs;
  for (const SlowStretch& stretch : find_slow_stretches(times)) {
    Finding finding = finding_of(timeline, epochs, stretch);
    if (finding.explanation.is_ordinary) continue;
    std::fill_n(steady.begin() + static_cast<std::ptrdiff_t>(stretch.slow_range.begin),
                stretch.slow_range.size(), nullptr);
    // A script that gets faster is warming up, unless the machine held it back.
    if (stretch.shape != Shape::kSlowStart || is_external(finding.explanation.cause))
      add_or_merge(result.findings, std::move(finding));
  }
  std::erase(steady, nullptr);
  if (steady.size() > 1 && steady.front() == timed.front()) steady.erase(steady.begin());
  result.steady = summarize_epochs(timeline, steady);
  if (timed.size() > 1) {
    result.first_epoch = timed.front()->seconds;
    result.warm_up = result.first_epoch / std::max(result.steady.seconds, timed[1]->seconds);
    if (auto first = outsized_first_epoch(timeline, timed, result.steady))
      result.findings.insert(result.findings.begin(), std::move(*first));
  }
  return result;
}

}  // namespace sweep
