#include "orchestrator/analysis/sweep_doctor.h"

#include <algorithm>
#include <set>
#include <utility>

namespace sweep {

void SweepDoctor::examine(const Timeline& timeline) {
  if (const auto by_step = timeline_by_step(timeline)) return examine(*by_step);
  const TrialFindings examined = examine_trial(timeline);
  notes_.add(timeline, examined);
  if (examined.steady.epochs == 0) return;
  constexpr std::int64_t kMaxTrialsForNotes = 20;
  if (++diagnosis_.trials <= kMaxTrialsForNotes) diagnosis_.steady_epochs.push_back(examined.steady.range);
  for (const Epoch& epoch : timeline.epochs)
    (timeline.is_by_step ? diagnosis_.steps : diagnosis_.epochs) +=
        std::isnan(epoch.seconds) ? 0 : epoch.count;
  sensors_seen_.overlay(examined.steady.resources);
  diagnosis_.findings.insert(diagnosis_.findings.end(), examined.findings.begin(), examined.findings.end());

  auto finding = baselines_.check(timeline, examined.steady);
  baselines_.add(timeline, examined.steady, finding);
  // A trial's only epoch includes the warm-up, so it cannot be compared with the later epochs of others.
  const bool has_several_epochs = timeline.epochs.size() > 1;
  if (has_several_epochs && !std::exchange(has_seen_several_epochs_, true)) drift_ = {};
  if (has_several_epochs == has_seen_several_epochs_ &&
      (!finding || !is_external(finding->explanation.cause)))
    drift_.add(*timeline.trial, workload_of(timeline), examined.steady);
  if (finding) return add_slow_trial(std::move(*finding));
  has_seen_normal_trial_ = true;
  // Near the threshold, some trials of a streak fall just below it.
  if (++normal_since_streak_ > 2) end_streak();
}

void SweepDoctor::add_slow_trial(Finding finding) {
  if (!streak_.empty() && streak_.back().explanation.cause != finding.explanation.cause) end_streak();
  if (streak_.empty()) streak_follows_normal_trials_ = has_seen_normal_trial_;
  streak_.push_back(std::move(finding));
  normal_since_streak_ = 0;
}

void SweepDoctor::end_streak() {
  std::vector<Finding> streak = std::exchange(streak_, {});
  if (streak.size() < 3 || !streak_follows_normal_trials_) {
    std::ranges::move(streak, std::back_inserter(diagnosis_.findings));
    return;
  }
  // A drift grows, so the median finding of the last third represents the streak.
  std::vector<Finding> late(streak.end() - (std::ssize(streak) + 2) / 3, streak.end());
  std::ranges::sort(late, {}, &Finding::ratio);
  Finding& merged = diagnosis_.findings.emplace_back(late[late.size() / 2]);
  merged.kind = FindingKind::kAcrossTrials;
  merged.trial = streak.front().trial;
  for (std::size_t i = 1; i < streak.size(); ++i) merged.later_trials.push_back(*streak[i].trial);
}

Diagnosis SweepDoctor::conclude() && {
  end_streak();
  std::vector<Finding>& findings = diagnosis_.findings;
  diagnosis_.notes = notes_.texts();
  // Trials of the same workload are better evidence than a regression, so use that only if they showed no
  // drift.
  if (std::ranges::count(findings, FindingKind::kAcrossTrials, &Finding::kind) == 0) {
    DriftDetector::DriftResult drift = drift_.conclude();
    for (const Finding& merged : drift.findings) {
      std::erase_if(findings, [&](const Finding& each) {
        return each.compared_with == Baseline::kComparableTrials && !is_external(each.explanation.cause) &&
               each.trial >= merged.trial && each.trial <= merged.later_trials.back();
      });
    }
    if (diagnosis_.steps > diagnosis_.epochs) std::ranges::for_each(drift.findings, &Finding::count_in_steps);
    std::ranges::move(drift.findings, std::back_inserter(findings));
    if (!drift.note.empty() && !baselines_.has_comparable_trials()) diagnosis_.notes.push_back(drift.note);
  }
  std::ranges::stable_sort(findings, {},
                           [](const Finding& each) { return std::pair(each.trial, each.epoch); });
  diagnosis_.missing_sensors = missing_sensors(sensors_seen_);
  return std::move(diagnosis_);
}

}  // namespace sweep
