#include "orchestrator/analysis/regression_tree.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace sweep {
namespace {

using RowNumbers = std::span<std::size_t>;

struct BinSplit {
  double gain = 0;  // the fall in squared error
  std::uint32_t left_bins = 0;
};

BinSplit best_split(const BinnedColumn& column, std::span<const double> targets, RowNumbers rows,
                    double mean) {
  constexpr double kMinLeafRows = 2;
  std::array<double, BinnedColumn::kMaxBins> sums{};
  std::array<double, BinnedColumn::kMaxBins> counts{};
  for (const std::size_t row : rows) {
    sums[column.bins[row]] += targets[row] - mean;
    ++counts[column.bins[row]];
  }
  std::array<std::size_t, BinnedColumn::kMaxBins> order{};
  std::size_t used = 0;
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    if (counts[bin] > 0) order[used++] = bin;
  }
  // The best split of categories is a cut through them in the order of their means.
  if (!column.is_ordered)
    std::ranges::sort(std::span(order).first(used), {},
                      [&](std::size_t bin) { return sums[bin] / counts[bin]; });

  BinSplit best;
  const auto total_count = static_cast<double>(rows.size());
  double sum = 0;
  double count = 0;
  std::uint32_t left_bins = 0;
  for (std::size_t i = 0; i + 1 < used; ++i) {
    sum += sums[order[i]];
    count += counts[order[i]];
    left_bins = column.is_ordered ? (2U << (order[i] + order[i + 1]) / 2) - 1 : left_bins | 1U << order[i];
    const double gain = sum * sum * total_count / (count * (total_count - count));
    if (gain > best.gain && std::min(count, total_count - count) >= kMinLeafRows) best = {gain, left_bins};
  }
  return best;
}

}  // namespace

RegressionTree::RegressionTree(const std::vector<BinnedColumn>& columns, std::span<const double> targets,
                               std::vector<std::size_t> rows, Random& random) {
  std::vector<RowNumbers> rows_of_node = {rows};
  for (std::size_t index = 0; index < rows_of_node.size(); ++index) {
    const RowNumbers node_rows = rows_of_node[index];
    TreeNode& node = nodes_.emplace_back();
    for (const std::size_t row : node_rows) node.mean += targets[row];
    node.mean /= static_cast<double>(node_rows.size());

    double best_gain = 0;
    const std::size_t first = random.below(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::size_t column = (first + i) % columns.size();
      const BinSplit split = best_split(columns[column], targets, node_rows, node.mean);
      if (split.gain <= best_gain * (1 + 1e-9)) continue;
      best_gain = split.gain;
      node.column = column;
      node.left_bins = split.left_bins;
    }
    if (best_gain == 0) continue;
    const auto middle = std::partition(node_rows.begin(), node_rows.end(), [&](std::size_t row) {
      return node.goes_left(columns[node.column].bins[row]);
    });
    node.left = rows_of_node.size();
    rows_of_node.emplace_back(node_rows.begin(), middle);
    rows_of_node.emplace_back(middle, node_rows.end());
  }
}

}  // namespace sweep
