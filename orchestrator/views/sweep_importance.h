#pragma once

#include <cstdio>

#include "orchestrator/analysis/importance.h"
#include "orchestrator/store/trial_list.h"
#include "orchestrator/views/table.h"

namespace sweep {

// Which of a sweep's parameters matter, for a metric and for time.
struct SweepImportance {
  std::vector<std::string> parameters;  // the most important first
  std::optional<std::string> metric;
  Importance for_metric;
  Importance for_time;
  bool is_time_per_epoch = false;  // set if trials were pruned, since pruning then decides their total time
};

// The objective or, without one, the metric that most people would look at.
std::optional<std::string> main_metric(const SweepReader& reader);

// The parameters that the sweep file varies, or whose values differ among `trials`, in the file's order.
std::vector<std::string> varying_parameters(const SweepReader& reader,
                                            const std::vector<ListedTrial>& trials);

// From these trials alone. Throws UsageError for an unknown metric.
SweepImportance estimate_sweep_importance(const SweepReader& reader, const std::vector<ListedTrial>& trials,
                                          const std::optional<std::string>& metric);

// The same for another metric, which is quicker because it keeps the estimate for time.
SweepImportance with_other_metric(const SweepImportance& first, const SweepReader& reader,
                                  const std::vector<ListedTrial>& trials, const std::string& metric);

std::string time_label(const SweepImportance& importance);
// How far each estimate can be trusted.
std::vector<std::string> reliability_notes(const SweepImportance& importance);

Fields fields_of(const SweepImportance& importance);
void write_importance(const SweepImportance& importance, Format format, std::FILE* out);

}  // namespace sweep
