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
  static const std::set<std::string_view> kRising = {
      "acc",    "accuracy", "auc",  "auroc", "f",   "precision", "recall", "score",
      "reward", "return",   "r",    "map",   "iou", "miou",      "dice",   "bleu",
      "rouge",  "psnr",     "ssim", "top",   "mcc", "ndcg",      "mrr"};
  std::string letters = lowercase(metric);
  std::ranges::replace_if(
      letters, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  Goal goal = Goal::kMinimize;
  for (const std::string_view word : split(letters, ' ')) {
    if (word == "loss" || word == "error" || word == "err") return Goal::kMinimize;
    if (kRising.contains(word)) goal = Goal::kMaximize;
  }
  return goal;
}

bool is_better(Goal goal, double challenger, double holder) {
  if (!std::isfinite(challenger)) return false;
  if (!std::isfinite(holder)) return true;
  return goal == Goal::kMinimize ? challenger < holder : challenger > holder;
}

double as_loss(Goal goal, double value) {
  if (!std::isfinite(value)) return INFINITY;
  return goal == Goal::kMinimize ? value : -value;
}

std::optional<double> Objective::summarize(const Curve& curve) const {
  if (curve.empty()) return std::nullopt;
  double result = curve.rbegin()->second;
  if (summary == Summary::kBest) {
    for (const auto& [epoch, value] : curve) {
      if (is_better(goal, value, result)) result = value;
    }
  }
  return result;
}

}  // namespace sweep
