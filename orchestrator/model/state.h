#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace sweep {

enum class State { kPending, kQueued, kRunning, kCompleted, kPruned, kFailed, kInterrupted };

inline constexpr std::array kAllStates = {State::kPending,    State::kQueued, State::kRunning,
                                          State::kCompleted,  State::kPruned, State::kFailed,
                                          State::kInterrupted};

// Why an attempt failed or was interrupted.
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
  kLost
};

// These names are stored in databases and read by users' scripts.
std::string_view name_of(State state);
std::string_view name_of(Reason reason);
std::optional<State> state_named(std::string_view name);
std::optional<Reason> reason_named(std::string_view name);

// Failed or interrupted.
State state_after(Reason reason);

}  // namespace sweep
