#include "orchestrator/ingest/metric_collector.h"

#include <fmt/format.h>

#include <utility>

#include "orchestrator/base/quote.h"

namespace sweep {

MetricCollector::MetricCollector(const Trial& trial, const ParsingRules& rules, Handlers handlers)
    : ranked_metric_(reported_metric_of(rules.objective)),
      averages_folds_(rules.averages_folds),
      handlers_(std::move(handlers)),
      names_(ranked_metric_),
      origins_(ranked_metric_, handlers_.on_origin),
      tracker_(trial.numbering, trial.epochs),
      logged_epochs_(tracker_, trial, rules.averages_folds) {}

void MetricCollector::add(ParsedLine parsed, MetricSource source, Seconds now) {
  admit(parsed, source, true, now);
  if (source == MetricSource::kLine) {
    tracker_.add_tagged(parsed, now);
  } else if (source == MetricSource::kOutput) {
    tracker_.add_free_text(parsed, now);
  } else if (source == MetricSource::kFile) {
    tracker_.add_file_row(parsed, now);
  } else {
    logged_epochs_.add(parsed, source, now);
  }
  add_steps(parsed, now);
}

void MetricCollector::add_to_latest_epoch(ParsedLine parsed, MetricSource source, bool is_after_training,
                                          Seconds now) {
  origins_.stamp(parsed.metrics);
  if (is_after_training) {
    std::erase_if(parsed.metrics, [&](Metric& metric) {
      const MetricName* name = names_.find_or_add(metric.name);
      if (name == nullptr || !name->last_in_training) return false;
      if (is_same_value(*name->last_in_training, metric.value)) return true;
      rename_as_final(metric);
      return false;
    });
  }
  admit(parsed, source, !is_after_training, now);
  tracker_.add_to_current_epoch(parsed.metrics);
  add_steps(parsed, now);
}

void MetricCollector::rename_as_final(Metric& metric) {
  const std::string apart = "final_" + metric.name;
  if (metric.name == ranked_metric_) {
    warn(
        fmt::format("it reported {} again after training. The value from training counts; to rank by the "
                    "later one, set 'metric' to {}",
                    in_quotes(metric.name), apart));
  }
  metric.name = apart;
}

// Removes the metrics that are past the limits or that another source gives, and fills `series_`.
void MetricCollector::admit(ParsedLine& parsed, MetricSource source, bool is_in_training, Seconds now) {
  origins_.stamp(parsed.metrics);
  has_figures_from_wandb_ |= source == MetricSource::kWandb;
  series_.clear();
  std::erase_if(parsed.metrics, [&](Metric& metric) {
    MetricName* name = names_.find_or_add(metric.name);
    if (name == nullptr) {
      warn(
          fmt::format("ignored {}: the limit is {} different metrics, with names of up to {} bytes. Others "
                      "past it are ignored too",
                      in_quotes(metric.name), kMaxMetrics, kMaxMetricNameBytes));
      return true;
    }
    metric.source = source;
    const MetricName::Use use = name->admit(metric, parsed.epoch && !parsed.is_epoch_counted);
    if (use == MetricName::Use::kDrop) return true;
    if (is_library(source) && is_in_training) name->last_in_training = metric.value;
    const bool has_step = parsed.step && use == MetricName::Use::kEpochsAndSteps && metric.name != "step";
    if (has_step && !parsed.epoch && metric.name == ranked_metric_ &&
        name->steps.starts_over(*parsed.step, source, 0))
      on_objective_steps_start_over(now);
    series_.push_back(has_step ? &name->steps : nullptr);
    if (metric.name != name->name) metric.name = name->name;
    return false;
  });
}

void MetricCollector::on_objective_steps_start_over(Seconds now) {
  if (!tracker_.has_only_steps()) return;
  if (averages_folds_) return tracker_.end_fold_of_steps(now);
  warn(
      "its steps start over, and only the last run of them counts; if these are folds, add 'folds: mean' to "
      "'metric'");
}

void MetricCollector::add_steps(const ParsedLine& parsed, Seconds now) {
  for (std::size_t i = 0; i < series_.size(); ++i) {
    if (series_[i] != nullptr)
      steps_.add({*parsed.step, parsed.metrics[i], now, tracker_.epoch_of_latest_figures()}, *series_[i],
                 tracker_.clock().delay());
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

void MetricCollector::finish(bool succeeded, Seconds now) {
  tracker_.finish(succeeded, now);
  flush();
}

}  // namespace sweep
