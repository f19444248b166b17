#include "orchestrator/scheduler/verdict.h"

#include <fmt/format.h>

#include "orchestrator/base/signals.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/judge.h"

namespace sweep {
namespace {

std::string hint_for_missing_metric(const std::string& wanted, const std::set<std::string>& metrics_seen) {
  constexpr std::size_t kMaxNames = 20;
  if (metrics_seen.empty()) {
    return fmt::format(
        R"(, or anything else. Try `sweep read` on its log, or print after each epoch: @sweep {{"{}": 0.5}})",
        wanted);
  }
  std::vector<std::string> names(metrics_seen.begin(), metrics_seen.end());
  const std::string hint = did_you_mean(wanted, names);
  if (names.size() > kMaxNames) {
    names.resize(kMaxNames);
    names.emplace_back("...");
  }
  return fmt::format("; it reported {}{}", join(names, ", "),
                     hint.empty() ? ". Name one of those in 'metric'" : hint);
}

}  // namespace

Verdict judge_exit(const Exit& exit, const Trial& trial, const std::optional<Objective>& objective,
                   const std::set<std::string>& metrics_seen) {
  if (exit.forced_reason) return {.reason = exit.forced_reason, .detail = exit.detail};
  if (exit.signal)
    return {.reason = Reason::kSignal, .detail = "it was killed by " + signal_name(*exit.signal)};
  if (exit.code != 0)
    return {.reason = Reason::kExitCode,
            .detail = fmt::format("it exited with status {}", exit.code.value_or(-1))};
  if (!objective) return {};
  Verdict verdict = judge_curve(*objective, trial);
  if (verdict.reason == Reason::kNoMetric)
    verdict.detail += hint_for_missing_metric(objective->name, metrics_seen);
  return verdict;
}

}  // namespace sweep
