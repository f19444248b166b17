#pragma once

#include <string>
#include <vector>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct ResultColumn {
  enum class Source {
    kFixed,
    kParameter,
    kMetric,
    kBestEpoch,
    kMetricAtBest,
    kFeasible,
    kMemory,
    kError,
    kNote,
    kDisturbed
  };

  std::string name;
  Source source = Source::kFixed;
  std::string key;  // the parameter's or the metric's own name
  bool is_hidden = false;
};

bool is_fixed_column(std::string_view name);

// The columns of `results`: the fixed ones, "params.X", "metrics.X", a bare X for each name that is not
// taken, `best_epoch`, "best.X", `feasible`, `peak_rss_bytes`, `error`, `note`, and `disturbed` if
// the reader can diagnose.
std::vector<ResultColumn> result_columns(const SweepReader& reader);

// Adds the table `results` to the reader's connection. It is a virtual table because only those can have
// hidden columns: a bare X can be named in a query, but is left out of SELECT *.
// `disturbed` is filled in only if `sql` has that word, because it takes a run of the doctor.
void add_results_table(const SweepReader& reader, std::string_view sql);

}  // namespace sweep
