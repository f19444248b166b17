#include "orchestrator/analysis/note_collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

using enum Sensor;

bool mentions(const std::string& metric, std::string_view word) {
  return lowercase(metric).find(word) != std::string::npos;
}

// Only such a metric should change. A learning rate or a count of weights may well be constant.
bool measures_quality(const std::string& metric) {
  return guess_goal(metric) == Goal::kMaximize ||
         std::ranges::any_of(std::array{"loss", "err", "mae", "mse", "perplexity", "ppl"},
                             [&](const char* word) { return mentions(metric, word); });
}

}  // namespace

void NoteCollector::add(const Timeline& timeline, const TrialFindings& examined) {
  is_log_ = !timeline.trial;
  const double warm_up_ratio = examined.warm_up_ratio;
  const bool is_finding = std::ranges::count(examined.findings, FindingKind::kFirstEpoch, &Finding::kind) > 0;
  if (warm_up_ratio >= 1.5 && examined.first_epoch - examined.steady.seconds >= 0.1 && !is_finding)
    warm_up_ratios_.push_back(warm_up_ratio);
  // A run of steps that was stopped leaves its only epoch unfinished.
  const bool has_only_steps = timeline.epochs.size() == 1 && !timeline.windows.empty();
  if (!is_log_ && !has_only_steps &&
      std::ranges::any_of(timeline.epochs, [](const Epoch& each) { return std::isnan(each.seconds); }))
    partly_timed_trials_.push_back(*timeline.trial);
  check_metrics(timeline);
  check_conditions(timeline.trial.value_or(0), examined.steady);
}

void NoteCollector::check_metrics(const Timeline& timeline) {
  struct MetricHistory {
    double first = 0;
    int count = 0;
    bool changes = false;
  };
  std::map<std::string_view, MetricHistory> histories;
  bool loss_changes = false;
  for (const Epoch& epoch : timeline.epochs) {
    for (const auto& [name, value, source, origin] : epoch.metrics) {
      MetricHistory& history = histories.try_emplace(name, MetricHistory{value}).first->second;
      ++history.count;
      if (history.changes || value == history.first || (std::isnan(value) && std::isnan(history.first)))
        continue;
      history.changes = true;
      loss_changes |= mentions(name, "loss");
    }
  }
  for (const auto& [name, history] : histories) {
    if (history.count < 3 || !measures_quality(std::string(name))) continue;
    ConstantMetric& metric = metrics_[std::string(name)];
    ++metric.trials;
    if (history.changes) continue;
    if (metric.constant_trials.empty())
      std::tie(metric.value, metric.loss_changes) = std::pair(history.first, loss_changes);
    metric.constant_trials.push_back(timeline.trial.value_or(0));
  }
}

void NoteCollector::check_conditions(std::int64_t trial, const EpochSummary& steady) {
  // The driver itself uses some hundreds of megabytes.
  constexpr double kMinNotedGpuMemory = 1.5 * (1 << 30);
  const auto note = [&](std::string_view text, const std::string& detail = "") {
    conditions_.try_emplace(text, MachineCondition{detail}).first->second.trials.push_back(trial);
  };
  if (steady.gauge(kOnAcPower) < 0.5) note("The machine ran on its battery");
  if (steady.gauge(kGpuOwnProcesses) == 0 && !(steady.gauge(kGpusRequested) >= 0))
    note("The GPU went unused");
  if (!(steady.gauge(kGpuOwnProcesses) > 0)) return;
  if (steady.gauge(kGpuThrottled) >= 0.3) note("The GPU slowed itself for heat or power");
  if (steady.gauge(kGpuOtherProcesses) >= 0.5)
    note("Another program was on the GPU", steady.resources.gpu_other_processes);
  if (steady.gauge(kGpuHeld) >= kMinNotedGpuMemory && steady.gauge(kGpusRequested) >= 1)
    note("GPU memory was still held at the start",
         format_size(static_cast<std::int64_t>(steady.gauge(kGpuHeld))));
}

std::string NoteCollector::in_trials(const std::vector<std::int64_t>& trials) const {
  return is_log_ ? "" : fmt::format(" in trial{} {}", trials.size() > 1 ? "s" : "", format_numbers(trials));
}

std::vector<std::string> NoteCollector::texts() const {
  std::vector<std::string> texts;
  if (!warm_up_ratios_.empty()) {
    texts.push_back(
        fmt::format("The first epoch took {} as long as the rest{}, which is ordinary start-up and warm-up.",
                    format_ratio(median(warm_up_ratios_)),
                    is_log_ ? "" : " in " + count_with_noun(std::ssize(warm_up_ratios_), "trial")));
  }
  if (!partly_timed_trials_.empty()) {
    texts.push_back(
        fmt::format("Some epochs{} have no time, and were left out. `sweep` was stopped, killed or too busy "
                    "to time them.",
                    in_trials(partly_timed_trials_)));
  }
  for (const auto& [name, metric] : metrics_) {
    if (metric.constant_trials.empty()) continue;
    const bool is_everywhere = std::ssize(metric.constant_trials) == metric.trials;
    const bool suggests_regression = mentions(name, "acc") && metric.value < 0.01 && metric.loss_changes;
    texts.push_back(fmt::format(
        "{} never moves{} (it stays at {}). {}", in_quotes(name), in_trials(metric.constant_trials),
        format_number(metric.value),
        suggests_regression ? "That is how accuracy behaves on a regression; watch the loss or 'mae' instead."
        : is_everywhere     ? "Either the model learns nothing, or the metric does not measure this task."
                            : "Those settings may learn nothing."));
  }
  for (const auto& [text, condition] : conditions_) {
    texts.push_back(fmt::format("{}{}{}.", text, in_trials(condition.trials),
                                condition.detail.empty() ? "" : ": " + condition.detail));
  }
  return texts;
}

}  // namespace sweep
