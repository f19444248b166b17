#include "orchestrator/analysis/notes.h"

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

// A learning rate or a count of weights is meant to stay as it is.
bool measures_quality(const std::string& metric) {
  return guess_goal(metric) == Goal::kMaximize ||
         std::ranges::any_of(std::array{"loss", "err", "mae", "mse", "perplexity", "ppl"},
                             [&](const char* word) { return mentions(metric, word); });
}

}  // namespace

void Notes::add(const Timeline& timeline, const TrialFindings& examined) {
  is_log_ = !timeline.trial;
  const double warm_up = examined.warm_up;
  const bool is_finding = std::ranges::count(examined.findings, FindingKind::kFirstEpoch, &Finding::kind) > 0;
  if (warm_up >= 1.5 && examined.first_epoch - examined.steady.seconds >= 0.1 && !is_finding)
    warm_ups_.push_back(warm_up);
  look_at_metrics(timeline);
  look_at_conditions(timeline.trial.value_or(0), examined.steady);
}

void Notes::look_at_metrics(const Timeline& timeline) {
  struct Course {
    double first = 0;
    int count = 0;
    bool moves = false;
  };
  std::map<std::string_view, Course> courses;
  bool loss_moves = false;
  for (const Epoch& epoch : timeline.epochs) {
    for (const auto& [name, value] : epoch.metrics) {
      Course& course = courses.try_emplace(name, Course{value}).first->second;
      ++course.count;
      if (course.moves || value == course.first || (std::isnan(value) && std::isnan(course.first))) continue;
      course.moves = true;
      loss_moves |= mentions(name, "loss");
    }
  }
  for (const auto& [name, course] : courses) {
    if (course.count < 3 || !measures_quality(std::string(name))) continue;
    Stillness& stillness = metrics_[std::string(name)];
    ++stillness.trials;
    if (course.moves) continue;
    if (stillness.still.empty())
      std::tie(stillness.value, stillness.loss_moves) = std::pair(course.first, loss_moves);
    stillness.still.push_back(timeline.trial.value_or(0));
  }
}

void Notes::look_at_conditions(std::int64_t trial, const EpochSummary& steady) {
  // A driver keeps some hundreds of megabytes for itself.
  constexpr double kMuchGpuMemory = 1.5 * (1 << 30);
  const auto note = [&](std::string_view text, const std::string& detail = "") {
    conditions_.try_emplace(text, Condition{detail}).first->second.trials.push_back(trial);
  };
  if (steady.level(kOnMains) < 0.5) note("The machine ran on its battery");
  if (steady.level(kGpuOwnProcesses) == 0 && !(steady.level(kGpusAsked) >= 0)) note("The GPU went unused");
  if (!(steady.level(kGpuOwnProcesses) > 0)) return;
  if (steady.level(kGpuThrottled) >= 0.3) note("The GPU slowed itself for heat or power");
  if (steady.level(kGpuOtherProcesses) >= 0.5)
    note("Another program was on the GPU", steady.resources.gpu_other_processes);
  if (steady.level(kGpuHeld) >= kMuchGpuMemory && steady.level(kGpusAsked) >= 1)
    note("GPU memory was still held at the start",
         format_size(static_cast<std::int64_t>(steady.level(kGpuHeld))));
}

std::string Notes::where(const std::vector<std::int64_t>& trials) const {
  return is_log_ ? "" : fmt::format(" in trial{} {}", trials.size() > 1 ? "s" : "", format_numbers(trials));
}

std::vector<std::string> Notes::texts() const {
  std::vector<std::string> texts;
  if (!warm_ups_.empty()) {
    texts.push_back(
        fmt::format("The first epoch took {} as long as the rest{}, which is ordinary start-up and warm-up.",
                    format_ratio(median(warm_ups_)),
                    is_log_ ? "" : " in " + count_with_noun(std::ssize(warm_ups_), "trial")));
  }
  for (const auto& [name, stillness] : metrics_) {
    if (stillness.still.empty()) continue;
    const bool is_everywhere = std::ssize(stillness.still) == stillness.trials;
    const bool suggests_regression = mentions(name, "acc") && stillness.value < 0.01 && stillness.loss_moves;
    texts.push_back(fmt::format(
        "{} never moves{} (it stays at {}). {}", in_quotes(name), where(stillness.still),
        format_figure(stillness.value),
        suggests_regression ? "That is how accuracy behaves on a regression; watch the loss or 'mae' instead."
        : is_everywhere     ? "Either nothing is learnt, or it does not measure this task."
                            : "Those settings may learn nothing."));
  }
  for (const auto& [text, condition] : conditions_) {
    texts.push_back(fmt::format("{}{}{}.", text, where(condition.trials),
                                condition.detail.empty() ? "" : ": " + condition.detail));
  }
  return texts;
}

}  // namespace sweep
