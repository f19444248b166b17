#pragma once

#include "orchestrator/app/watched_sweep.h"
#include "orchestrator/platform/signal_relay.h"

namespace sweep {

struct WatchOutcome {
  Exit exit;
  int spawn_error = 0;    // an errno
  bool is_stored = true;  // false if the database failed, which has been said
};

// Runs the command in the foreground, stores what it reports, and prints findings as they show. A failure of
// the database does not stop the command.
WatchOutcome run_watched(Database& database, const WatchedSweep& watched, const SignalRelay& signals);

}  // namespace sweep
