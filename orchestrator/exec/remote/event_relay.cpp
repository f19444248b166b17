#include "orchestrator/exec/remote/event_relay.h"

#include <utility>

namespace sweep::remote {

void EventRelay::forward(const Event& event) {
  if (const auto* launch = std::get_if<Launch>(&event)) {
    has_launched_ = true;
    listener_->on_launch(slot_, *launch);
  } else if (const auto* report = std::get_if<EpochReport>(&event)) {
    if (std::exchange(epoch_, report->epoch) != report->epoch)
      earlier_seconds_ += std::exchange(epoch_seconds_, 0);
    epoch_seconds_ = report->seconds.value_or(epoch_seconds_);
    listener_->on_epoch(slot_, *report);
  } else if (const auto* usage = std::get_if<UsageReport>(&event)) {
    listener_->on_usage(slot_, *usage);
  } else if (const auto* steps = std::get_if<StepReport>(&event)) {
    listener_->on_steps(slot_, *steps);
  } else if (const auto* window = std::get_if<StepWindow>(&event)) {
    listener_->on_window(slot_, *window);
  } else if (const auto* warning = std::get_if<WarningEvent>(&event)) {
    listener_->on_warning(slot_, warning->text);
  } else if (const auto* fault = std::get_if<FaultEvent>(&event)) {
    listener_->on_fault(fault->text);
  } else {
    exit_event_ = std::get<ExitEvent>(event);
  }
}

}  // namespace sweep::remote
