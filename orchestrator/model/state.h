#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace sweep {

// The state of a trial or of one of its attempts.
enum class State { kPending, kQueued, kRunning, kCompleted, kPruned, kFailed, kInterrupted };

inline constexpr std::array kAllStates = {State::kPending,    State::kQueued, State::kRunning,
                                          State::kCompleted,  State::kPruned, State::kFailed,
                                          State::kInterrupted};

// Why an attempt failed, was interrupted or was pruned.
enum class Reason {
  kExitCode,
  kSignal,
  kSpawn,
  kTimeout,
  kStalled,
  kMemory,
  kDiverged,
  kNoMetric,
  kStopped,
  kLost,
  kPreempted,
  kNodeFailure,
  kTimeLimit,
  kCancelled,
  kHyperband,
  kMedian,
  kPatience,
  kAuto
};

// These names are stored in databases and read by users' scripts.
std::string_view name_of(State state);
std::string_view name_of(Reason reason);
std::optional<State> state_named(std::string_view name);
std::optional<Reason> reason_named(std::string_view name);

// The state of an attempt that ended for this reason: failed, interrupted or pruned.
State state_after(Reason reason);

// A trial in a final state runs again only if the user asks for it.
inline bool is_final(State state) {
  return state == State::kCompleted || state == State::kPruned || state == State::kFailed;
}

}  // namespace sweep
