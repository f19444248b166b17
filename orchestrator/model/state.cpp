#include "orchestrator/model/state.h"

#include <algorithm>

namespace sweep {
namespace {

constexpr std::array<std::string_view, kAllStates.size()> kStateNames = {
    "pending", "queued", "running", "completed", "pruned", "failed", "interrupted"};

struct ReasonRow {
  Reason reason;
  std::string_view name;
  State state;
};

constexpr std::array kReasons = {
    ReasonRow{Reason::kExitCode, "exit_code", State::kFailed},
    ReasonRow{Reason::kSignal, "signal", State::kFailed},
    ReasonRow{Reason::kSpawn, "spawn", State::kFailed},
    ReasonRow{Reason::kTimeout, "timeout", State::kFailed},
    ReasonRow{Reason::kStalled, "stalled", State::kFailed},
    ReasonRow{Reason::kMemory, "memory", State::kFailed},
    ReasonRow{Reason::kDiverged, "diverged", State::kFailed},
    ReasonRow{Reason::kNoMetric, "no_metric", State::kFailed},
    ReasonRow{Reason::kStopped, "stopped", State::kInterrupted},
    ReasonRow{Reason::kLost, "lost", State::kInterrupted},
    ReasonRow{Reason::kPreempted, "preempted", State::kInterrupted},
    ReasonRow{Reason::kNodeFailure, "node_failure", State::kInterrupted},
    ReasonRow{Reason::kTimeLimit, "time_limit", State::kInterrupted},
    ReasonRow{Reason::kCancelled, "cancelled", State::kInterrupted},
    ReasonRow{Reason::kHyperband, "hyperband", State::kPruned},
    ReasonRow{Reason::kMedian, "median", State::kPruned},
    ReasonRow{Reason::kPatience, "patience", State::kPruned},
    ReasonRow{Reason::kAuto, "auto", State::kPruned},
};

const ReasonRow& row_of(Reason reason) {
  return *std::ranges::find(kReasons, reason, &ReasonRow::reason);
}

}  // namespace

std::string_view name_of(State state) {
  return kStateNames[static_cast<std::size_t>(state)];
}

std::string_view name_of(Reason reason) {
  return row_of(reason).name;
}

std::optional<State> state_named(std::string_view name) {
  const auto* found = std::ranges::find(kStateNames, name);
  return found == kStateNames.end() ? std::nullopt
                                    : std::optional(static_cast<State>(found - kStateNames.begin()));
}

std::optional<Reason> reason_named(std::string_view name) {
  const auto* found = std::ranges::find(kReasons, name, &ReasonRow::name);
  return found == kReasons.end() ? std::nullopt : std::optional(found->reason);
}

State state_after(Reason reason) {
  return row_of(reason).state;
}

}  // namespace sweep
