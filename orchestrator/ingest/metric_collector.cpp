#include "orchestrator/ingest/metric_collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/quote.h"

namespace sweep {

MetricCollector::MetricCollector(const Trial& trial, const ParsingRules& rules, Handlers handlers)
    : ranked_metric_(reported_metric_of(rules.objective)),
      averages_folds_(rules.averages_folds),
      best_goal_(rules.best_goal),
      handlers_(std::move(handlers)),
      names_(ranked_metric_),
      origins_(ranked_metric_, handlers_.on_origin),
      tracker_(trial.numbering, trial.epochs),
      logged_epochs_(tracker_, trial, rules.averages_folds),
      uses_trial_time_(rules.uses_trial_time) {}

void MetricCollector::add(ParsedLine parsed, MetricSource source, Seconds now) {
  if (is_library(source) && !is_framework(source)) keep_apart_from_framework(parsed.metrics, source);
  for (const PrintedFigure& figure : parsed.named_figures) note_printed(figure);
  if (uses_trial_time_ && parsed.seconds && !parsed.epoch) {
    warn_of_ranking(
        "the 'seconds' that it reports is taken for an epoch's time, while the sweep judges by the whole "
        "trial's. "
        "To use the reported one, give it another name");
  }
  admit(parsed, source);
  const bool starts_fold = begin_fold_if_new(now);
  if (source == MetricSource::kLine) {
    tracker_.add_tagged(parsed, now);
  } else if (source == MetricSource::kOutput) {
    tracker_.add_free_text(parsed, now);
  } else if (source == MetricSource::kFile) {
    tracker_.add_file_row(parsed, now);
  } else if (admitted_.is_logged_before_printed && !parsed.epoch) {
    tracker_.add_to_next_epoch(parsed.metrics);
  } else {
    logged_epochs_.add(parsed, source, now);
  }
  note_objective(starts_fold);
  add_steps(parsed, now);
}

void MetricCollector::add_to_latest_epoch(ParsedLine parsed, MetricSource source, bool is_after_training,
                                          Seconds now) {
  origins_.stamp(parsed.metrics);
  std::erase_if(parsed.metrics, [&](Metric& metric) {
    MetricState* state = is_after_training ? names_.find_or_add(metric.name) : nullptr;
    if (state == nullptr) return false;
    const auto earlier = state->last_in_training ? state->last_in_training : state->first_after_training;
    if (!earlier) {
      state->first_after_training = metric.value;
      logged_after_training_.push_back(state);
      return false;
    }
    if (static_cast<float>(*earlier) == static_cast<float>(metric.value)) return true;
    rename_as_final(metric);
    return false;
  });
  admit(parsed, source);
  tracker_.add_to_current_epoch(parsed.metrics);
  add_steps(parsed, now);
}

void MetricCollector::begin_framework_epoch(Seconds now) {
  for (MetricState* state : std::exchange(logged_after_training_, {})) state->first_after_training.reset();
  tracker_.begin_framework_epoch(now);
}

void MetricCollector::keep_apart_from_framework(std::vector<Metric>& metrics, MetricSource source) {
  if (!tracker_.has_framework_ended()) return;
  for (Metric& metric : metrics) {
    metric.source = source;
    const MetricState* state = names_.find_or_add(metric.name);
    if (state != nullptr && is_framework(state->owner().value_or(source)) && !state->was_logged(metric))
      rename_as_final(metric);
  }
}

void MetricCollector::rename_as_final(Metric& metric) {
  const std::string apart = "final_" + metric.name;
  if (metric.name == ranked_metric_) {
    warn_of_ranking(
        fmt::format("it reported {} again after training. The earlier value counts; to rank by the "
                    "later one, set 'metric' to {}",
                    in_quotes(metric.name), apart));
  }
  metric.name = apart;
}

// Leaves in `parsed` the metrics that go to an epoch, and fills `admitted_`.
void MetricCollector::admit(ParsedLine& parsed, MetricSource source) {
  origins_.stamp(parsed.metrics);
  has_figures_from_wandb_ |= source == MetricSource::kWandb;
  admitted_.by_step.clear();
  admitted_ = {std::move(admitted_.by_step)};
  std::erase_if(parsed.metrics, [&](Metric& metric) { return !admit(metric, parsed, source); });
}

// Returns whether the metric goes to an epoch.
bool MetricCollector::admit(Metric& metric, const ParsedLine& parsed, MetricSource source) {
  using enum MetricState::Use;
  using Span = MetricState::Span;
  MetricState* state = names_.find_or_add(metric.name);
  if (state == nullptr) {
    warn(
        fmt::format("ignored {}: the limit is {} different metrics, with names of up to {} bytes. Others "
                    "past it are ignored too",
                    in_quotes(metric.name), kMaxMetrics, kMaxMetricNameBytes));
    return false;
  }
  if (metric.name == "fold") note_fold(metric.value, source);
  metric.source = source;
  const bool had_means = state->has_printed_means();
  const bool names_epoch = parsed.epoch && !parsed.is_epoch_counted;
  const MetricState::Use use = state->admit(metric, !names_epoch      ? Span::kUnknown
                                                    : parsed.has_step ? Span::kPartOfEpoch
                                                                      : Span::kEpoch);
  if (use == kDrop) return false;
  if (!had_means && state->has_printed_means()) tracker_.forget(state->name);
  if (is_library(source) && (parsed.epoch || tracker_.is_in_framework_loop()))
    state->last_in_training = metric.value;
  admitted_.is_logged_before_printed |= state->is_logged_before_printed() && use != kStepsOnly;

  const bool is_objective = metric.name == ranked_metric_ && use != kStepsOnly;
  if (metric.name != state->name) metric.name = state->name;
  if (is_objective) admitted_.objective = metric;
  if (parsed.step && use != kEpochsOnly && metric.name != "step") {
    admitted_.by_step.emplace_back(metric, &state->steps);
    admitted_.do_objective_steps_start_over |=
        is_objective && !parsed.epoch && state->steps.starts_over(*parsed.step, source, 0, parsed.run);
  }
  return use != kStepsOnly;
}

void MetricCollector::note_printed(const PrintedFigure& figure) {
  const auto earlier = std::ranges::find(named_figures_, figure.name, &PrintedFigure::name);
  if (earlier == named_figures_.end()) return named_figures_.push_back(figure);
  if (earlier->label != figure.label) {
    warn_of_ranking(
        fmt::format("{} is read from both {} and {}, and the last counts; name one of them in full",
                    in_quotes(figure.name), in_quotes(std::min(earlier->label, figure.label)),
                    in_quotes(std::max(earlier->label, figure.label))));
  }
  *earlier = figure;
}

Fields MetricCollector::units() {
  Fields units;
  for (const PrintedFigure& figure : named_figures_) {
    const MetricState* state = names_.find_or_add(figure.name);
    if (state != nullptr && state->owner() == MetricSource::kOutput)
      units.push_back({figure.name, figure.unit});
  }
  return units;
}

void MetricCollector::note_fold(double number, MetricSource source) {
  // A line such as "Fold 1 done" may follow its fold.
  fold_numbers_.note(number, source, averages_folds_ && objective_epoch_);
}

// Returns whether the admitted objective begins a fold, whose first epoch is still to be marked.
bool MetricCollector::begin_fold_if_new(Seconds now) {
  if (!admitted_.objective) return false;
  have_steps_started_over_ |= admitted_.do_objective_steps_start_over && tracker_.has_no_epochs();
  // A count that starts over marks folds more exactly than their numbers do.
  const bool has_new_number = fold_numbers_.take_change() && objective_epoch_ && !have_steps_started_over_ &&
                              !tracker_.has_count_started_over();
  if (!tracker_.has_no_epochs() || objective_epoch_ != 0) return has_new_number;
  if (!has_new_number && !admitted_.do_objective_steps_start_over) return false;
  if (averages_folds_) {
    tracker_.end_fold_of_steps(std::exchange(fold_score_, std::nullopt), now);
  } else {
    warn_of_ranking(fmt::format(
        "it seems to have several folds or runs, but is ranked by its {} value alone. To rank "
        "by the mean, add 'folds: mean' to 'metric'; then `sweep run --accept-changes` and `sweep reread`",
        best_goal_ ? "best" : "last"));
  }
  return false;
}

void MetricCollector::note_objective(bool starts_fold) {
  if (!admitted_.objective) return;
  const std::int64_t epoch = tracker_.epoch_of_latest_figures();
  if (starts_fold && epoch > objective_epoch_) {
    tracker_.start_fold_at_latest_figures();
  } else if (starts_fold) {
    warn_of_ranking(
        "its folds report to the same epoch, so only the last counts; number their epochs on, or report "
        "their mean");
  }
  objective_epoch_ = epoch;
  if (averages_folds_ &&
      (!fold_score_ || !best_goal_ || is_better(*best_goal_, admitted_.objective->value, fold_score_->value)))
    fold_score_ = admitted_.objective;
}

void MetricCollector::add_steps(const ParsedLine& parsed, Seconds now) {
  for (auto& [metric, series] : admitted_.by_step) {
    steps_.add({*parsed.step, std::move(metric), now, tracker_.epoch_of_latest_figures()}, *series,
               parsed.run, tracker_.clock().delay());
  }
}

void MetricCollector::flush() {
  if (const auto report = steps_.take_report(); report && handlers_.on_steps) handlers_.on_steps(*report);
  for (EpochReport& report : tracker_.take_reports()) {
    report.logs_from_zero = logged_epochs_.take_counts_from_zero();
    origins_.note_report(report);
    handlers_.on_epoch(report);
  }
  for (const StepWindow& window : steps_.take_windows()) {
    if (handlers_.on_window) handlers_.on_window(window);
  }
}

void MetricCollector::warn(const std::string& message) {
  if (warnings_.admit(message)) handlers_.on_warning(message);
}

void MetricCollector::warn_of_ranking(const std::string& message) {
  constexpr std::size_t kMaxRankingWarnings = 5;
  if (ranking_warnings_.size() < kMaxRankingWarnings && std::ranges::count(ranking_warnings_, message) == 0)
    ranking_warnings_.push_back(message);
  warn(message);
}

void MetricCollector::finish(bool succeeded, Seconds now) {
  const MetricState* objective = ranked_metric_.empty() ? nullptr : names_.find_or_add(ranked_metric_);
  if (succeeded && objective != nullptr && objective->do_sources_disagree()) {
    warn_of_ranking(
        fmt::format("the {} that it printed last is none of the values from the source '{}', which are the "
                    "ones that count. To rank by the printed one, give the two different names",
                    in_quotes(ranked_metric_), name_of(*objective->owner())));
  }
  if (succeeded && fold_score_ && objective_epoch_ == 0 && tracker_.has_no_epochs())
    tracker_.end_fold_of_steps(fold_score_, now);
  tracker_.finish(succeeded, now);
  flush();
}

}  // namespace sweep
