#include "orchestrator/ingest/keras_bars.h"

#include <utility>

namespace sweep {

void KerasBars::on_header() {
  has_seen_header_ = awaits_bar_ = awaits_metrics_ = true;
}

KerasBars::Role KerasBars::role_of(const KerasFrame& frame, bool redraws) {
  const bool is_own = continues_fit_bar(frame, redraws);
  if (frame.parsed.metrics.empty()) return Role::kNone;

  // Only `fit` prints val_ metrics. If the epoch has none yet, the bar that we took for it was an `evaluate`.
  const bool corrects = frame.has_validation && !epoch_has_validation_ && epoch_is_guess_;
  Role role = Role::kNone;
  if (awaits_metrics_) {
    if (is_own || frame.has_validation) role = Role::kAnnouncedEpoch;
  } else if (is_own || corrects) {
    role = Role::kSameEpoch;
  } else if (is_headerless_epoch(frame)) {
    role = Role::kNextEpoch;
  }
  if (role == Role::kNone) return role;

  if (role != Role::kSameEpoch) epoch_is_guess_ = ++epochs_ == 1 || role == Role::kAnnouncedEpoch;
  awaits_metrics_ = false;
  epoch_has_validation_ = frame.has_validation;
  fit_bar_steps_ = epoch_steps_ = frame.steps;
  return role;
}

bool KerasBars::continues_fit_bar(const KerasFrame& frame, bool redraws) {
  const bool is_prediction = frame.is_full && frame.parsed.metrics.empty();
  if (!is_prediction && std::exchange(awaits_bar_, false)) {
    fit_bar_steps_ = frame.steps;
    return true;
  }
  if (!fit_bar_steps_ || (*fit_bar_steps_ != frame.steps && *fit_bar_steps_ != 0)) return false;
  if (redraws || awaits_metrics_) return true;
  fit_bar_steps_.reset();  // a new bar of the same length
  return false;
}

// Without validation metrics, assume that the first bar is from `fit`, and so is every later one of its
// length.
bool KerasBars::is_headerless_epoch(const KerasFrame& frame) const {
  if (frame.has_validation) return true;
  return !has_seen_header_ && !epoch_has_validation_ && (epochs_ == 0 || frame.steps == epoch_steps_);
}

}  // namespace sweep
