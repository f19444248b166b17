#pragma once

#include <variant>

#include "orchestrator/model/events.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep::remote {

// What `sweep` and the agent on a node send each other, as lines of JSON.
//
// A job may outlive an upgrade, so the two can be different releases. Unknown fields are ignored, and a field
// may be added freely. Any other change needs a new version, which older agents refuse to run.
inline constexpr int kProtocolVersion = 1;

// Asks the agent to run one attempt.
struct TrialRequest {
  SweepSource source;
  std::string sweep_name;
  fs::path sweep_folder;
  Trial trial;
  int version = kProtocolVersion;
  std::string config_file;  // its absolute path, for a node that has it elsewhere
};

// Asks the agent to end its attempt. kKill may follow kStop, but not the reverse.
enum class ControlCommand { kNone, kStop, kKill };

struct WarningEvent {
  std::string text;
};

struct FaultEvent {
  std::string text;
};

struct ExitEvent {
  Exit exit;
  bool was_signalled = false;  // the cluster signalled the job, and only the cluster knows why
};

// From the agent. Each stands for an `AttemptListener` call: `on_launch`, `on_epoch`, `on_usage`,
// `on_warning`, `on_fault`, `on_exit`, `on_steps` and `on_window`, in that order.
using Event = std::variant<Launch, EpochReport, UsageReport, WarningEvent, FaultEvent, ExitEvent, StepReport,
                           StepWindow>;

std::string encode(const TrialRequest& request);
std::string encode(const Event& event);

// Nothing for text that is damaged or incomplete.
std::optional<TrialRequest> decode_request(std::string_view text);
std::optional<Event> decode_event(std::string_view line);
// A damaged line becomes a WarningEvent.
Event event_or_warning(std::string_view line);

}  // namespace sweep::remote
