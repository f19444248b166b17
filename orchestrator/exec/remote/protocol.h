#pragma once

#include <variant>

#include "orchestrator/model/events.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep::slurm {

// What the orchestrator and a node write for each other, as lines of JSON. Jobs outlive upgrades, so fields
// may be added but not changed.

struct TrialRequest {
  SweepSource source;
  std::string sweep_name;
  fs::path sweep_folder;
  Trial trial;
};

struct Warning {
  std::string text;
};

struct Fault {
  std::string text;
};

struct Ending {
  Exit exit;
  bool was_signalled = false;  // by Slurm, which alone knows why
};

using Event = std::variant<Launch, EpochReport, UsageReport, Warning, Fault, Ending>;

std::string encode(const TrialRequest& order);
std::string encode(const Event& event);

// Nothing for text that is damaged or incomplete.
std::optional<TrialRequest> decode_order(std::string_view text);
std::optional<Event> decode_event(std::string_view line);

}  // namespace sweep::slurm
