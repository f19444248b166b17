#include "orchestrator/scheduler/attempt.h"

#include "orchestrator/model/signal_race.h"
#include "orchestrator/scheduler/verdict.h"

namespace sweep {

bool Attempt::accept(EpochReport& report) {
  extreme_.add_to(report, trial_.objective_curve);
  if (pruning_ != nullptr && !pruned_) pruned_ = pruning_->before_report(trial_, report);
  // How far a pruned trial gets before the signal reaches it is chance, and must not affect the search.
  ran_past_prune_ |= pruned_ && (report.epoch > trial_.epochs || report.supersedes);
  if (ran_past_prune_) return false;

  apply_report(trial_, report, spec_.objective);
  for (const Metric& metric : report.metrics) metrics_seen_.insert(metric.name);
  if (pruning_ != nullptr && !pruned_) pruned_ = pruning_->after_report(trial_, report);
  return true;
}

Verdict Attempt::judge(const Exit& exit, bool is_stopping) const {
  if (pruned_) {
    const bool was_at_last_epoch = !exit.forced_reason && exit.code == 0 && !ran_past_prune_;
    if (!was_at_last_epoch) return *pruned_;
  } else if (is_stopping && !exit.forced_reason && is_interrupted_by_stop(exit)) {
    return {.reason = Reason::kStopped};
  }
  return judge_exit(exit, trial_, spec_.objective, metrics_seen_);
}

}  // namespace sweep
