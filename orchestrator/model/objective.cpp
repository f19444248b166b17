#include "orchestrator/model/objective.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "orchestrator/base/text.h"

namespace sweep {

std::string_view name_of(Goal goal) {
  return goal == Goal::kMinimize ? "minimize" : "maximize";
}

std::string_view name_of(Summary summary) {
  return summary == Summary::kLast ? "last" : "best";
}

Goal guess_goal(std::string_view metric) {
  static const std::set<std::string_view> kMaximizedWords = {
      "acc",    "accuracy", "auc",  "auroc", "f",   "precision", "recall", "score",
      "reward", "return",   "r",    "map",   "iou", "miou",      "dice",   "bleu",
      "rouge",  "psnr",     "ssim", "top",   "mcc", "ndcg",      "mrr"};
  std::string letters = lowercase(metric);
  std::ranges::replace_if(
      letters, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  Goal goal = Goal::kMinimize;
  for (const std::string_view word : split(letters, ' ')) {
    if (word == "loss" || word == "error" || word == "err") return Goal::kMinimize;
    if (kMaximizedWords.contains(word)) goal = Goal::kMaximize;
  }
  return goal;
}

bool is_better(Goal goal, double candidate, double incumbent) {
  if (!std::isfinite(candidate)) return false;
  if (!std::isfinite(incumbent)) return true;
  return goal == Goal::kMinimize ? candidate < incumbent : candidate > incumbent;
}

double as_loss(Goal goal, double value) {
  if (!std::isfinite(value)) return INFINITY;
  return goal == Goal::kMinimize ? value : -value;
}

std::optional<double> Objective::summarize(const Curve& curve) const {
  if (curve.empty()) return std::nullopt;
  double result = curve.back().value;
  if (summary == Summary::kBest) {
    for (const auto& [epoch, value] : curve) {
      if (is_better(goal, value, result)) result = value;
    }
  }
  return result;
}

}  // namespace sweep
