#include "orchestrator/exec/local/local_executor.h"

#include <fmt/format.h>

#include <utility>

#include "orchestrator/exec/local/template_request.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/platform/termination.h"

namespace sweep {

LocalExecutor::LocalExecutor(EventLoop& loop, const LoadedSweep& sweep, Setup setup)
    : loop_(loop),
      sweep_(sweep),
      setup_(std::move(setup)),
      python_{python_folder(setup_.sweep_folder)},
      rules_(parsing_rules_of(sweep.spec)),
      script_hash_(sweep.program.script),
      script_watch_(sweep.program.script),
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
  const fs::path folder = trial_folder(setup_.sweep_folder, trial.number);
  Invocation invocation =
      make_invocation(sweep_, trial, folder, setup_.slots[static_cast<std::size_t>(slot)], python_);
  prepare_folder(folder, invocation);
  Slot& state = at(slot);
  if (!state.guardian) start_guardian(slot, invocation);
  Launch description = describe(slot, invocation.request);
  const LocalAttempt::Context context{loop_, *state.guardian, *state.listener, monitor_, sweep_.spec, rules_,
                                      slot};
  state.attempt = std::make_unique<LocalAttempt>(context, trial, folder, std::move(invocation.request),
                                                 std::move(description));
}

// Each slot has a template of its own, since threads and GPUs are read at import.
void LocalExecutor::start_guardian(int slot, const Invocation& first) {
  python_.write();
  at(slot).guardian = std::make_unique<GuardianLink>(
      loop_, [this, slot](const guardian::Words& words) { receive(slot, words); });
  if (sweep_.spec.preload.empty()) return;
  const std::string obstacle = obstacle_to_warm_start(sweep_);
  if (!obstacle.empty()) return warn_soon(slot, "trials start cold, because " + obstacle);
  at(slot).guardian->use_template(template_request(sweep_, first, python_));
}

Launch LocalExecutor::describe(int slot, const SpawnRequest& request) {
  Launch launch{.command = request.arguments,
                .cwd = request.cwd,
                .git_commit = git_commit(sweep_.spec.workdir),
                .script_hash = script_hash_.current(),
                .gpus = effective_variable(request.variables, "CUDA_VISIBLE_DEVICES")};
  if (auto warning = script_watch_.warning_of(launch.script_hash)) warn_soon(slot, std::move(*warning));
  return launch;
}

void LocalExecutor::warn_soon(int slot, std::string message) {
  loop_.post(
      [listener = at(slot).listener, slot, text = std::move(message)] { listener->on_warning(slot, text); });
}

void LocalExecutor::receive(int slot, const guardian::Words& words) {
  LocalAttempt* attempt = at(slot).attempt.get();
  if (words.empty()) {
    const auto dead = std::move(at(slot).guardian);
    end_orphans();
    if (attempt != nullptr) finish(slot, std::nullopt);
  } else if (words[0] == guardian::kStarted) {
    attempt->on_started(std::stoi(words.at(1)), std::stod(words.at(2)), !words.at(3).empty());
  } else if (words[0] == guardian::kWarning) {
    attempt->on_warning(words.at(1));
  } else {
    finish(slot, guardian::decode_ending(words));
  }
}

// A killed guardian's trial has fallen to us.
void LocalExecutor::end_orphans() {
  std::vector<pid_t> spared = inherited_children_;
  for (const Slot& slot : slots_) {
    if (slot.guardian) spared.push_back(slot.guardian->pid());
  }
  kill_descendants(spared);
}

void LocalExecutor::finish(int slot, const std::optional<guardian::Ending>& ending) {
  // Out of the slot first: the listener may answer the last output by stopping it.
  const Exit exit = std::exchange(at(slot).attempt, nullptr)->finish(ending);
  at(slot).listener->on_exit(slot, exit);
}

void LocalExecutor::stop(int slot) {
  if (at(slot).attempt) at(slot).attempt->stop(Reason::kStopped, "");
}

void LocalExecutor::await_end(int slot) {
  if (at(slot).attempt) at(slot).attempt->stop(Reason::kStopped, "", guardian::kSignalledAlready);
}

void LocalExecutor::kill(int slot) {
  if (at(slot).attempt) at(slot).attempt->kill();
}

void LocalExecutor::suspend() {
  for (const Slot& slot : slots_) {
    if (slot.attempt) slot.attempt->suspend();
  }
}

void LocalExecutor::resume() {
  for (const Slot& slot : slots_) {
    if (slot.attempt) slot.attempt->resume();
  }
}

}  // namespace sweep
