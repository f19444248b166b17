#pragma once

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/store/figure_update.h"

namespace sweep {

// What reading a trial's logs again did to it.
struct RereadTrial {
  FigureChanges figures;
  Fields before;  // as `SweepReader::trial` gives it
  Fields after;
};

struct RereadOutcome {
  std::int64_t trials_read = 0;
  std::vector<RereadTrial> changed;
  std::vector<std::int64_t> without_whole_log;  // left as they are
  std::vector<std::string> warnings;
};

// Reads the logs of the trials that ran to their end or were pruned, by the rules of `spec`, and judges the
// trials again by the stored objective. Each trial changes in one transaction. Throws if the sweep is
// running.
RereadOutcome reread_sweep(Database& database, const std::string& name, const SweepSpec& spec,
                           bool is_dry_run);

}  // namespace sweep
