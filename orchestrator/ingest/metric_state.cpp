#include "orchestrator/ingest/metric_state.h"

#include <algorithm>
#include <utility>

namespace sweep {
namespace {

// Loggers round values to 32 bits when they pass them on.
bool is_same_logged_value(double a, double b) {
  return is_same_value(a, b) || std::abs(a - b) <= 2e-7 * std::abs(a);
}

// Half a unit of the last digit that the number has.
double rounding_error_of(double printed) {
  constexpr int kMaxDecimals = 6;
  double unit = 1;
  for (int decimals = 0; decimals < kMaxDecimals && std::abs(std::remainder(printed, unit)) > 1e-9;
       ++decimals)
    unit /= 10;
  // 2.0 or 0.5 is more likely a round value than a value that was rounded so far.
  return std::max(std::min(unit / 2, std::max(std::abs(printed) / 20, 0.005)), 5e-4 * std::abs(printed));
}

bool is_printed_copy(double printed, double error, double logged) {
  return is_same_value(printed, logged) || std::abs(printed - logged) <= error ||
         std::abs(printed - 100 * logged) <= error;
}

}  // namespace

MetricState::Use MetricState::admit(Metric& metric, Span span) {
  if (!owner_ || outranks(metric.source, *owner_)) {
    owner_ = metric.source;
    logged_.clear();
  }
  if (metric.source == MetricSource::kLine) return Use::kEpochsAndSteps;
  if (metric.source == MetricSource::kOutput) return admit_printed(metric, span);
  if (outranks(*owner_, metric.source)) return Use::kDrop;
  const double latest = std::exchange(latest_of_any_library_, metric.value);
  if (metric.source == owner_) {
    note_logged(metric);
    return has_printed_means_ ? Use::kStepsOnly : Use::kEpochsAndSteps;
  }
  // Another library either gets the same value, or counts its steps differently. A framework's values may be
  // passed on much later.
  const bool is_copy =
      is_framework(*owner_) ? was_logged(metric) : is_same_logged_value(latest, metric.value);
  return is_copy || has_printed_means_ ? Use::kDrop : Use::kEpochsOnly;
}

void MetricState::note_logged(const Metric& metric) {
  constexpr std::size_t kMaxLoggedValues = 1024;
  const double value = metric.value;
  if (logged_.size() == kMaxLoggedValues) logged_.pop_front();
  logged_.push_back(value);
  const Range range = logged_since_print_.value_or(Range{value, value});
  logged_since_print_ = {std::min(range.low, value), std::max(range.high, value)};
  if (unlogged_print_ && is_printed_copy(*unlogged_print_, rounding_error_of(*unlogged_print_), value)) {
    unlogged_print_.reset();
    unprinted_log_.reset();
  } else {
    unprinted_log_ = metric;
  }
}

MetricState::Use MetricState::admit_printed(Metric& metric, Span span) {
  unlogged_print_ = metric.value;
  if (owner_ == MetricSource::kOutput) return Use::kEpochsAndSteps;
  const auto range = std::exchange(logged_since_print_, std::nullopt);
  const auto logged = std::exchange(unprinted_log_, std::nullopt);
  const bool is_from_script = is_library(*owner_) && !is_framework(*owner_) && !has_printed_means_;
  if (logged && is_printed_copy(metric.value, rounding_error_of(metric.value), logged->value)) {
    unlogged_print_.reset();
    if (is_from_script && span != Span::kUnknown) {
      is_logged_before_printed_ = true;
      metric = *logged;
    }
  } else if (span == Span::kUnknown && was_logged(metric)) {
    unlogged_print_.reset();
  } else if (is_from_script && span == Span::kEpoch && range) {
    has_printed_means_ = range->low < metric.value && metric.value < range->high;
  }
  // Output may still fill the epochs for which the owner has no value.
  return span == Span::kUnknown ? Use::kDrop : Use::kEpochsOnly;
}

bool MetricState::was_logged(const Metric& metric) const {
  const double error = rounding_error_of(metric.value);
  return std::any_of(logged_.rbegin(), logged_.rend(), [&](double logged) {
    return metric.source == MetricSource::kOutput ? is_printed_copy(metric.value, error, logged)
                                                  : is_same_logged_value(logged, metric.value);
  });
}

}  // namespace sweep
