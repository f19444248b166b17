#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "orchestrator/base/random.h"

namespace sweep {

// One input of a tree, with each row's value reduced to a bin.
struct BinnedColumn {
  static constexpr std::size_t kMostBins = 32;

  std::vector<std::uint8_t> bins;
  bool is_ordered = true;
};

class RegressionTree {
 public:
  // Fits the given rows, which may repeat. `random` settles ties between columns.
  RegressionTree(const std::vector<BinnedColumn>& columns, std::span<const double> targets,
                 std::vector<std::size_t> rows, Random& random);

  // `bin_in(column)` gives the input.
  template <typename BinIn>
  double predict(BinIn bin_in) const {
    const Node* node = nodes_.data();
    while (node->left != 0)
      node = &nodes_[node->goes_left(bin_in(node->column)) ? node->left : node->left + 1];
    return node->mean;
  }

 private:
  struct Node {
    double mean = 0;
    std::size_t left = 0;  // 0 in a leaf; the right child follows it
    std::size_t column = 0;
    std::uint32_t left_bins = 0;

    bool goes_left(std::uint8_t bin) const { return (left_bins >> bin & 1) != 0; }
  };

  std::vector<Node> nodes_;
};

}  // namespace sweep
