#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "orchestrator/base/random.h"

namespace sweep {

// One feature, with each row's value replaced by the number of its bin.
struct BinnedColumn {
  static constexpr std::size_t kMaxBins = 32;

  std::vector<std::uint8_t> bins;
  bool is_ordered = true;  // false for categories
};

// A CART regression tree over binned features.
class RegressionTree {
 public:
  // Fits the given rows, which may repeat. `random` breaks ties between columns.
  RegressionTree(const std::vector<BinnedColumn>& columns, std::span<const double> targets,
                 std::vector<std::size_t> rows, Random& random);

  // `bin_in(column)` must return the input's bin in that column.
  template <typename BinIn>
  double predict(BinIn bin_in) const {
    const TreeNode* node = nodes_.data();
    while (node->left != 0)
      node = &nodes_[node->goes_left(bin_in(node->column)) ? node->left : node->left + 1];
    return node->mean;
  }

 private:
  struct TreeNode {
    double mean = 0;
    std::size_t left = 0;  // 0 in a leaf; the right child follows it
    std::size_t column = 0;
    std::uint32_t left_bins = 0;  // a bit for each bin

    bool goes_left(std::uint8_t bin) const { return (left_bins >> bin & 1) != 0; }
  };

  std::vector<TreeNode> nodes_;
};

}  // namespace sweep
