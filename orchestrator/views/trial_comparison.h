#pragma once

#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/table.h"

namespace sweep {

struct ComparedTrial {
  std::string label;  // as the user named it
  // By kind: "trial", "parameter", "code" and "metric".
  std::map<std::string, Fields> values;
  std::optional<std::string> objective;  // its name
};

// Throws UsageError if there is no such trial.
ComparedTrial load_compared_trial(const SweepReader& reader, std::int64_t number, const std::string& label);

// Rows of `kind`, `name`, and a column for each trial. Parameters and code are listed only where they differ.
std::vector<Fields> compare_trials(const std::vector<ComparedTrial>& trials, Format format);

}  // namespace sweep
