#include "orchestrator/views/progress_events.h"

#include "orchestrator/base/quote.h"

namespace sweep {
namespace {

Value last_value_of(const Curve& curve) {
  return curve.empty() ? Value() : curve.back().value;
}

}  // namespace

void ProgressEvents::start(const SweepSpec& spec, int jobs) {
  if (stream_ == nullptr) return;
  const auto& objective = spec.objective;
  std::vector<std::string> varying;
  for (const Parameter& parameter : spec.space.parameters()) {
    if (parameter.varies()) varying.push_back(parameter.name);
  }
  stream_->write("start", with_counts({{"sweep", spec.name},
                                       {"metric", objective ? Value(objective->name) : Value()},
                                       {"goal", objective ? Value(name_of(objective->goal)) : Value()},
                                       {"jobs", jobs},
                                       {"varying", varying}}));
  best();
}

void ProgressEvents::begin_trial(const Trial& trial, bool is_queued) {
  if (stream_ == nullptr) return;
  stream_->write(
      "trial_start",
      {{"trial", trial.number}, {"attempt", trial.attempts}, {"params", trial.point}, {"queued", is_queued}});
}

void ProgressEvents::launch(const Trial& trial, const Launch& launch) {
  if (stream_ != nullptr && launch.node)
    stream_->write("placed", {{"trial", trial.number}, {"node", launch.node}});
}

void ProgressEvents::epoch(const Trial& trial, const EpochReport& report) {
  if (stream_ == nullptr || stream_->is_behind()) return;
  Fields metrics;
  for (const Metric& metric : report.metrics) metrics.push_back({metric.name, metric.value});
  stream_->write("epoch", {{"trial", trial.number},
                           {"epoch", report.epoch},
                           {"objective", last_value_of(trial.objective_curve)},
                           {"metrics", metrics}});
}

void ProgressEvents::steps(const Trial& trial, const StepReport& report) {
  if (stream_ == nullptr || stream_->is_behind()) return;
  stream_->write("step", {{"trial", trial.number},
                          {"step", report.figures.back().step},
                          {"objective", last_value_of(trial.objective_steps)}});
}

void ProgressEvents::end_trial(const Trial& trial, const Exit& exit, const Verdict& verdict,
                               std::optional<Seconds> time_left) {
  if (stream_ == nullptr) return;
  const bool has_failed = verdict.attempt_state() == State::kFailed;
  const std::string error = verdict.printed_error(exit);
  stream_->write("trial_end",
                 with_counts({{"trial", trial.number},
                              {"state", name_of(verdict.trial_state())},
                              {"reason", verdict.reason ? Value(name_of(*verdict.reason)) : Value()},
                              {"detail", verdict.detail},
                              {"error_tail", has_failed ? exit.error_tail : ""},
                              {"objective", verdict.objective},
                              {"seconds", exit.seconds},
                              {"seconds_left", time_left},
                              {"feasible", verdict.trial_state() == State::kCompleted
                                               ? Value(verdict.assessment.is_feasible())
                                               : Value()},
                              {"error", !has_failed     ? Value()
                                        : error.empty() ? verdict.detail
                                                        : error}}));
}

void ProgressEvents::best() {
  if (stream_ == nullptr || !tally_.best) return;
  const auto& [trial, objective, point] = *tally_.best;
  stream_->write("best", {{"trial", trial}, {"objective", objective}, {"params", point}});
}

void ProgressEvents::warning(const std::string& text) {
  if (stream_ != nullptr) stream_->write("warning", {{"text", printable_lines(text)}});
}

Fields ProgressEvents::with_counts(Fields fields) const {
  fields.insert(fields.end(), {{"total", tally_.total},
                               {"finished", tally_.finished},
                               {"failed", tally_.failed},
                               {"pruned", tally_.pruned}});
  return fields;
}

}  // namespace sweep
