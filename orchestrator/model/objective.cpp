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

std::optional<Extreme> extreme_named(std::string_view name) {
  constexpr std::size_t kSuffixBytes = 4;
  if (name.size() <= kSuffixBytes || !(name.ends_with(".min") || name.ends_with(".max"))) return std::nullopt;
  return Extreme{std::string(name.substr(0, name.size() - kSuffixBytes)),
                 name.ends_with(".min") ? Goal::kMinimize : Goal::kMaximize};
}

std::optional<double> Objective::summarize(const Curve& curve) const {
  if (curve.empty()) return std::nullopt;
  double sum = 0;
  int folds = 0;
  std::size_t summed = 0;
  const auto add_fold_before = [&](std::int64_t end) {
    const std::span<const CurvePoint> fold = curve.before(end).subspan(summed);
    if (fold.empty()) return;
    double score = fold.back().value;
    for (const CurvePoint& point : fold) {
      if (summary == Summary::kBest && is_better(goal, point.value, score)) score = point.value;
    }
    sum += score;
    ++folds;
    summed += fold.size();
  };
  if (averages_folds) std::ranges::for_each(curve.fold_starts(), add_fold_before);
  add_fold_before(INT64_MAX);
  return sum / folds;
}

}  // namespace sweep
