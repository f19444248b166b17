#pragma once

#include <map>

#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/curves.h"

namespace sweep {

struct PackedCurves {
  // By the series' number: [values, epochs, is thinned]. Epochs that count from 1 are left out.
  std::string json;
  Seconds typical_epoch = NAN;
};

// Fits the curves of all the trials into a page of a size that can be mailed.
class CurvePacker {
 public:
  CurvePacker(const SweepReader& reader, const std::optional<std::string>& main_metric, std::size_t trials);

  PackedCurves pack(const Timeline& timeline, bool is_notable);

  // Complete once every trial is packed.
  Value describe_series() const { return described_; }
  std::int64_t metrics_left_out() const { return metrics_left_out_; }

 private:
  std::vector<Value> described_;
  std::map<std::string, std::size_t> metric_numbers_;  // the main metric is 0
  std::map<std::string, std::size_t> cost_numbers_;
  std::int64_t metrics_left_out_ = 0;
  std::size_t dots_per_series_;
};

}  // namespace sweep
