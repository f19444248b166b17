#pragma once

#include <map>

#include "orchestrator/store/trial_list.h"
#include "orchestrator/views/web/packed_curves.h"

namespace sweep {

struct LogExtent {
  std::size_t bytes = 0;
  std::size_t lines = 0;
};

// The end of an attempt's log, or null if it cannot be read.
Value read_log_tail(const SweepReader& reader, std::int64_t trial, std::size_t attempt, LogExtent extent);

// How many bytes from the end of each log fit into a page with this many trials.
std::size_t max_log_bytes(std::size_t trials);

// Describes the trials of the page's data.
class TrialDescriber {
 public:
  TrialDescriber(const SweepReader& reader, std::vector<std::string> parameters);

  // As JSON. If `log_bytes` is 0, it holds nothing that the trial printed.
  std::string describe(const ListedTrial& trial, const PackedCurves& curves, std::size_t log_bytes);

  // The values that many trials share. A trial's `code`, `sources` and `warnings` are indexes into this list.
  const std::vector<Value>& shared_values() const { return shared_values_; }

 private:
  std::int64_t share(Value value);

  const SweepReader& reader_;
  std::vector<std::string> parameters_;
  std::map<std::int64_t, Value> confirmations_;
  std::map<std::int64_t, std::vector<std::string>> warnings_;
  std::vector<Value> shared_values_;
  std::map<std::string, std::int64_t> shared_indexes_;
};

}  // namespace sweep
