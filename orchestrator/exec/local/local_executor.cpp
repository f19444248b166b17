#include "orchestrator/exec/local/local_executor.h"

#include <csignal>
#include <utility>

#include "orchestrator/exec/local/hook_notes.h"
#include "orchestrator/exec/local/template_request.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/platform/subreaper.h"
#include "orchestrator/platform/termination.h"

namespace sweep {

LocalExecutor::LocalExecutor(EventLoop& loop, const LoadedSweep& sweep, Setup setup)
    : loop_(loop),
      sweep_(sweep),
      setup_(std::move(setup)),
      python_{python_folder(setup_.sweep_folder)},
      invocations_(sweep, python_),
      rules_(parsing_rules_of(sweep.spec)),
      script_changes_(sweep.program.script),
      monitor_(loop, {.machine_root = environment_variable("SWEEP_SENSOR_ROOT").value_or("/")}),
      slots_(setup_.slots.size()),
      inherited_children_(become_subreaper()) {}

void LocalExecutor::start(int slot, const Trial& trial, AttemptListener& listener) {
  at(slot).listener = &listener;
  try {
    launch(slot, trial);
  } catch (const std::runtime_error& error) {
    loop_.post([&listener, slot, message = std::string(error.what())] {
      listener.on_fault(message);
      listener.on_launch(slot, {});
      listener.on_exit(slot, {.forced_reason = Reason::kStopped, .detail = message});
    });
  }
}

void LocalExecutor::launch(int slot, const Trial& trial) {
  Invocation invocation = invocations_.build(trial, trial_folder(setup_.sweep_folder, trial.number),
                                             setup_.slots[static_cast<std::size_t>(slot)]);
  Slot& state = at(slot);
  if (!state.guardian) start_guardian(slot, invocation);
  invocation.request.variables["SWEEP_NOTES"] = hook_notes_path(invocation.folder, trial.attempts);
  const guardian::Words launch = guardian::encode(
      guardian::LaunchRequest{invocation.request, invocation.folder, trial.attempts, invocation.files});

  // The attempt notes which metric files exist, so it is made before the trial can write any.
  const LocalAttempt::Context context{loop_,   *state.listener,      monitor_, profiler_,
                                      python_, script_changes_,      sweep_,   rules_,
                                      slot,    state.guardian->pid()};
  state.attempt = std::make_unique<LocalAttempt>(context, trial, std::move(invocation));
  state.guardian->send(launch);
}

void LocalExecutor::start_guardian(int slot, const Invocation& first) {
  if (!has_written_python_) python_.write();
  has_written_python_ = true;

  const auto& script = sweep_.program.script_contents;
  at(slot).guardian = std::make_unique<GuardianLink>(
      loop_,
      guardian::Settings{sweep_.spec.limits, sweep_.spec.workdir,
                         script ? std::optional(fs::absolute(*script)) : std::nullopt},
      GuardianLink::Handlers{
          .on_record = [this, slot](const guardian::Record& record) { on_record(slot, record); },
          .on_death = [this, slot] { on_guardian_death(slot); }});
  if (sweep_.spec.preload.empty()) return;

  // Each slot has its own template, because libraries read their threads and GPUs when they are imported.
  const std::string reason = why_cannot_preload(sweep_);
  if (reason.empty())
    return at(slot).guardian->send(
        guardian::encode(guardian::kTemplate, template_request(sweep_, first, python_)));
  loop_.post([listener = at(slot).listener, slot, reason] {
    listener->on_warning(slot, "trials start cold, because " + reason);
  });
}

void LocalExecutor::on_record(int slot, const guardian::Record& record) {
  Slot& state = at(slot);
  if (record.kind != guardian::Record::Kind::kEnded) return state.attempt->on_record(record);
  // The attempt leaves its slot first, because the listener may respond to its last epoch by calling `stop`.
  const Exit exit = std::exchange(state.attempt, nullptr)->finish(record);
  state.listener->on_exit(slot, exit);
}

void LocalExecutor::on_guardian_death(int slot) {
  Slot& state = at(slot);
  state.guardian.reset();
  // We are a subreaper too, so its trial's processes are now our children.
  std::vector<pid_t> excluded = inherited_children_;
  for (const Slot& other : slots_) {
    if (other.guardian) excluded.push_back(other.guardian->pid());
  }
  kill_descendants(excluded);
  if (!state.attempt) return;
  const Exit exit = std::exchange(state.attempt, nullptr)->finish_without_guardian();
  state.listener->on_exit(slot, exit);
}

void LocalExecutor::control(const Slot& slot, guardian::Control control) {
  if (slot.attempt) slot.guardian->send(guardian::encode(control));
}

void LocalExecutor::relay_signal(int slot, int signal) {
  using enum guardian::Control;
  control(at(slot), signal == SIGUSR1 ? kRelayUser1 : signal == SIGUSR2 ? kRelayUser2 : kRelayStop);
}

void LocalExecutor::suspend() {
  for (const Slot& slot : slots_) control(slot, guardian::Control::kSuspend);
}

void LocalExecutor::resume() {
  for (const Slot& slot : slots_) control(slot, guardian::Control::kResume);
}

}  // namespace sweep
