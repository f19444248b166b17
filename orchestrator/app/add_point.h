#pragma once

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct AddOutcome {
  Fields shown;                               // the values that were given, and the others that vary
  std::vector<std::string> outside;           // "lr=0.5", for each given value that the space lacks
  std::optional<std::int64_t> filled_from;    // the trial whose values the other parameters took, if any did
  std::optional<std::int64_t> earlier_trial;  // set if the point has a trial; it is then not queued
  bool was_queued = false;                    // before this call
};

// Queues the point that the NAME=VALUE words give. A run of the sweep finds it by itself. Throws UsageError.
AddOutcome add_point(Database& database, const StoredSweep& sweep,
                     const std::vector<std::string>& assignments);

}  // namespace sweep
