#include "orchestrator/ingest/metric_name_classifier.h"

#include <algorithm>

#include "orchestrator/base/text.h"
#include "orchestrator/model/objective.h"

namespace sweep {
namespace {

const std::set<std::string_view> kResultWords = {
    "acc", "accuracy", "auc",    "auroc",  "bleu",  "cer",       "dice",      "err",  "f1",
    "iou", "logloss",  "loss",   "mae",    "map",   "mape",      "mcc",       "miou", "mse",
    "nll", "ppl",      "psnr",   "r2",     "rmse",  "ssim",      "score",     "top1", "top5",
    "wer", "elbo",     "reward", "recall", "rouge", "precision", "perplexity"};

}  // namespace

std::string normalize_name(std::string_view name) {
  std::string normalized = lowercase(name);
  std::ranges::replace_if(
      normalized, [](char c) { return c == ' ' || c == '-'; }, '_');
  return normalized;
}

MetricNameClassifier::MetricNameClassifier(std::string objective, const Point& parameters,
                                           const std::vector<std::string>& other_figures)
    : objective_(std::move(objective)),
      normalized_objective_(normalize_name(objective_)),
      ranked_metric_(reported_metric_of(objective_)) {
  for (const std::string_view word : kResultWords) keywords_.add(word);
  for (const std::string_view word : {"error", "ep", "epoch", "ap"}) keywords_.add(word);
  if (!objective_.empty()) keywords_.add(ranked_metric_);
  for (const std::string& name : other_figures) {
    keywords_.add(name);
    other_figures_.emplace(normalize_name(name), name);
  }
  for (const Field& parameter : parameters) parameters_.insert(normalize_name(parameter.name));
}

const std::string* MetricNameClassifier::other_figure(std::string_view name) const {
  if (other_figures_.empty()) return nullptr;
  const auto found = other_figures_.find(normalize_name(name));
  return found == other_figures_.end() ? nullptr : &found->second;
}

bool MetricNameClassifier::is_result(std::string_view name) const {
  return name == ranked_metric_ || normalize_name(name) == normalized_objective_ ||
         other_figure(name) != nullptr || is_usual_result(name);
}

bool MetricNameClassifier::is_usual_result(std::string_view name) const {
  static const std::set<std::string_view> kSettingWords = {
      "coef", "lambda", "mixed", "patience", "scale", "steps", "target", "threshold", "weight"};
  std::string words = normalize_name(name);
  if (parameters_.contains(words)) return false;
  std::ranges::replace_if(
      words, [](char c) { return c == '/' || c == '.' || c == '@'; }, '_');
  const auto parts = split(words, '_');
  // "error: 2" is an error code, but "test error: 0.02" is a result.
  const auto names_result = [&](std::string_view word) {
    return kResultWords.contains(word) ||
           (word == "error" && parts.size() > 1 && (word == parts.back() || parts.back() == "rate"));
  };
  return std::ranges::any_of(parts, names_result) &&
         std::ranges::none_of(parts, [](std::string_view word) { return kSettingWords.contains(word); });
}

}  // namespace sweep
