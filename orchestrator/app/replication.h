#pragma once

// `sweep replicate` runs a sweep's leaders as another sweep, which has the same file with a few overrides. So
// they get its executor and limits, survive a crash, and leave its ranking alone.

#include "orchestrator/analysis/replication.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct Replication {
  LoadedSweep sweep;
  std::vector<Replicates> leaders;  // one for each of its start points, with no results yet
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
};

// Throws UsageError if the sweep has no leader, or earlier replicates ran with other settings.
Replication plan_replication(const SweepReader& reader, std::int64_t leaders, std::int64_t seeds,
                             const std::vector<std::string>& overrides);

// `reader` is for the replication's own sweep.
std::vector<Replicates> load_replicates(const SweepReader& reader, const Replication& replication);

}  // namespace sweep
