#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "worker/data/table.h"

namespace worker {

// scaled = (value - offset) / scale
struct Scaling {
  double offset = 0;
  double scale = 1;
};

// The indices of the table's training and validation rows.
struct Split {
  std::vector<std::uint32_t> train;
  std::vector<std::uint32_t> validation;
};

// A table as a network sees it: split, with categories one-hot, pixels divided by 255, and other numbers
// standardised by the training rows alone. Rows are converted batch by batch, so trials share the table.
class Dataset {
 public:
  // `identity` must change whenever the table or the split does; checkpoints are matched by it.
  Dataset(Table table, Split split, std::string identity);

  // Builds a batch. For each row it writes `input_count()` inputs and one target, which is a class index or
  // a scaled number.
  void gather(std::span<const std::uint32_t> rows, float* inputs, float* targets) const;

  std::size_t input_count() const { return input_scalings_.size(); }
  bool has_classes() const { return !table_.target.categories.empty(); }
  std::size_t output_count() const { return has_classes() ? table_.target.categories.size() : 1; }

  const Table& table() const { return table_; }
  const Split& split() const { return split_; }
  const std::string& identity() const { return identity_; }
  const std::vector<Scaling>& input_scalings() const { return input_scalings_; }
  const Scaling& target_scaling() const { return target_scaling_; }

 private:
  std::size_t category_count(std::size_t column) const;
  void encode(const double* cells, float* inputs) const;

  Table table_;
  Split split_;
  std::string identity_;
  std::vector<Scaling> input_scalings_;
  Scaling target_scaling_;
};

}  // namespace worker
