#pragma once

// The rule for a stop signal that races with a trial's exit.
//
// At a shutdown, or when a cluster ends a job, the trial and `sweep` are signalled separately and in either
// order. A trial with a SIGTERM handler may then exit with status 0 before our own signal arrives, and would
// be recorded as completed. So after an exit that may be such a reaction, we wait briefly for our signal.

#include "orchestrator/base/units.h"
#include "orchestrator/model/events.h"

namespace sweep {

inline constexpr Seconds kSignalRaceWindow = 0.5;

// SIGTERM, SIGINT or SIGHUP.
bool is_stop_signal(int signal);

// How long to wait for `sweep` to get a stop signal too, before judging this exit. Returns kSignalRaceWindow,
// or 0 if a stop signal cannot have caused the exit. It does not block.
Seconds stop_signal_delay(const Exit& exit);

// Whether the attempt counts as interrupted, and not as finished or failed. Call it only when the run is
// being stopped.
bool is_interrupted_by_stop(const Exit& exit);

}  // namespace sweep
