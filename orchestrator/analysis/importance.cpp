#include "orchestrator/analysis/importance.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "orchestrator/analysis/regression_tree.h"
#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

constexpr std::size_t kMinScoredPoints = 8;
constexpr std::size_t kMaxRowsPerTree = 1000;
constexpr double kMinExplained = 0.1;

// Gives each distinct value its own bin. With more values than bins, neighbouring values share one.
template <typename Key>
std::vector<std::uint8_t> bins_by_rank(const std::vector<Key>& keys) {
  std::map<Key, std::size_t> ranks;
  for (const Key& key : keys) ranks[key];
  for (std::size_t rank = 0; auto& entry : ranks) entry.second = rank++;
  std::vector<std::uint8_t> bins(keys.size());
  std::ranges::transform(keys, bins.begin(), [&](const Key& key) {
    return static_cast<std::uint8_t>(ranks[key] * BinnedColumn::kMaxBins / ranks.size());
  });
  return bins;
}

BinnedColumn bin_parameter(const std::string& parameter, const std::vector<ScoredPoint>& points,
                           Random& random) {
  std::vector<const Value*> values(points.size());
  std::ranges::transform(points, values.begin(),
                         [&](const ScoredPoint& each) { return find_path(*each.point, parameter); });
  std::vector<const Value*> present = values;
  std::erase(present, nullptr);
  if (present.empty()) return {std::vector<std::uint8_t>(points.size())};
  // Fill the gaps of a conditional parameter with random values. Otherwise the gaps would reveal the value of
  // the parameter that it depends on, and take some of that one's importance.
  for (const Value*& value : values) {
    if (value == nullptr) value = present[random.below(present.size())];
  }
  if (std::ranges::all_of(present, &Value::is_number)) {
    std::vector<double> numbers(values.size());
    std::ranges::transform(values, numbers.begin(), &Value::real);
    return {bins_by_rank(numbers)};
  }
  std::vector<std::string> names(values.size());
  std::ranges::transform(values, names.begin(), &Value::identity);
  return {bins_by_rank(names), false};
}

// Clips outliers, since one exploded loss would otherwise make up all the variance. Then scales to [0, 1], so
// that squares stay finite. Empty if all the losses are equal.
std::vector<double> clip_and_scale_losses(const std::vector<ScoredPoint>& points) {
  std::vector<double> losses(points.size());
  std::ranges::transform(points, losses.begin(), &ScoredPoint::loss);
  std::vector<double> sorted = losses;
  std::ranges::sort(sorted);
  const double upper = sorted[sorted.size() * 3 / 4];
  const double spread = upper - sorted[sorted.size() / 4];
  const double worst = std::min(sorted.back(), spread > 0 ? upper + 3 * spread : HUGE_VAL);
  if (worst == sorted.front()) return {};
  for (double& loss : losses) loss = (std::min(loss, worst) - sorted.front()) / (worst - sorted.front());
  return losses;
}

// Grows a forest, and keeps only each tree's out-of-bag errors, with and without each column shuffled.
class PermutationForest {
 public:
  PermutationForest(std::vector<BinnedColumn> columns, std::vector<double> targets)
      : columns_(std::move(columns)),
        targets_(std::move(targets)),
        error_increase_(columns_.size()),
        prediction_sums_(targets_.size()),
        prediction_counts_(targets_.size()) {}

  void add_tree(Random& random) {
    std::vector<std::size_t> in_bag(std::min(targets_.size(), kMaxRowsPerTree));
    std::vector<bool> is_in_bag(targets_.size());
    for (std::size_t& row : in_bag) is_in_bag[row = random.below(targets_.size())] = true;
    const RegressionTree tree(columns_, targets_, std::move(in_bag), random);
    const std::size_t stride = 1 + targets_.size() / kMaxRowsPerTree;
    for (std::size_t row = random.below(stride); row < targets_.size(); row += stride) {
      if (!is_in_bag[row]) test_on_row(tree, row, random);
    }
  }

  double explained() const {
    double squares = 0;
    double tested = 0;
    for (std::size_t row = 0; row < targets_.size(); ++row) {
      if (prediction_counts_[row] == 0) continue;
      squares += squared_error(row, prediction_sums_[row] / prediction_counts_[row]);
      ++tested;
    }
    return std::max(0.0, 1 - squares / tested / std::pow(mean_and_deviation(targets_).second, 2));
  }

  const std::vector<double>& error_increase() const { return error_increase_; }

 private:
  double squared_error(std::size_t row, double prediction) const {
    return (prediction - targets_[row]) * (prediction - targets_[row]);
  }

  void test_on_row(const RegressionTree& tree, std::size_t row, Random& random) {
    const double prediction = tree.predict([&](std::size_t column) { return columns_[column].bins[row]; });
    prediction_sums_[row] += prediction;
    ++prediction_counts_[row];
    for (std::size_t shuffled = 0; shuffled < columns_.size(); ++shuffled) {
      const std::size_t other_row = random.below(targets_.size());
      const double shuffled_prediction = tree.predict(
          [&](std::size_t column) { return columns_[column].bins[column == shuffled ? other_row : row]; });
      error_increase_[shuffled] += squared_error(row, shuffled_prediction) - squared_error(row, prediction);
    }
  }

  std::vector<BinnedColumn> columns_;
  std::vector<double> targets_;
  std::vector<double> error_increase_;
  std::vector<double> prediction_sums_;
  std::vector<double> prediction_counts_;
};

}  // namespace

Importance estimate_importance(const std::vector<std::string>& parameters,
                               const std::vector<ScoredPoint>& points) {
  if (parameters.empty()) return {.why_unavailable = "no parameter varies"};
  if (points.size() < kMinScoredPoints)
    return {.why_unavailable = fmt::format("it needs results from {} points, and there are {}",
                                           kMinScoredPoints, points.size())};
  std::vector<double> targets = clip_and_scale_losses(points);
  if (targets.empty()) return {.why_unavailable = "every trial has the same value"};

  Random random(0, 0);
  std::vector<BinnedColumn> columns(parameters.size());
  std::ranges::transform(parameters, columns.begin(),
                         [&](const std::string& name) { return bin_parameter(name, points, random); });
  PermutationForest forest(std::move(columns), std::move(targets));
  for (int trees = points.size() < kMaxRowsPerTree ? 200 : 50; trees > 0; --trees) forest.add_tree(random);

  Importance importance{forest.error_increase(), forest.explained()};
  for (double& share : importance.shares) share = std::max(share, 0.0);
  const double total = std::accumulate(importance.shares.begin(), importance.shares.end(), 0.0);
  if (importance.explained < kMinExplained || total == 0)
    return {{}, importance.explained, "with these trials, no effect stands out from the noise"};
  for (double& share : importance.shares) share /= total;
  return importance;
}

}  // namespace sweep
