#pragma once

#include <string>
#include <vector>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct ResultColumn {
  enum class Source { kFixed, kParameter, kMetric };

  std::string name;
  Source source = Source::kFixed;
  std::string key;  // the parameter's or the metric's own name
  bool is_hidden = false;
};

bool is_fixed_column(std::string_view name);

// The columns of `results`: the fixed ones, "params.X", "metrics.X", and each bare X that is still free.
std::vector<ResultColumn> result_columns(const SweepReader& reader);

// Gives the reader's connection a table `results`. It is virtual, because only there can a column
// (the bare X) answer to its name and yet stay out of SELECT *.
void add_results_table(const SweepReader& reader);

}  // namespace sweep
