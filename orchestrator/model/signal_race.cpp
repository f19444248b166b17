#include "orchestrator/model/signal_race.h"

#include <csignal>

namespace sweep {
namespace {

bool may_be_reaction_to_stop_signal(const Exit& exit) {
  // A shell reports that its child died of a signal as 128 plus the signal's number.
  const int signal = exit.signal.value_or(exit.code.value_or(0) - 128);
  return !exit.forced_reason && (exit.has_sigterm_handler || is_stop_signal(signal));
}

}  // namespace

bool is_stop_signal(int signal) {
  return signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

Seconds stop_signal_delay(const Exit& exit) {
  return may_be_reaction_to_stop_signal(exit) ? kSignalRaceWindow : 0;
}

bool is_interrupted_by_stop(const Exit& exit) {
  if (exit.forced_reason) return exit.forced_reason == Reason::kStopped;
  // Whatever is stopping us may have caused a failure too, so a failed attempt is run again.
  return may_be_reaction_to_stop_signal(exit) || exit.code != 0;
}

}  // namespace sweep
