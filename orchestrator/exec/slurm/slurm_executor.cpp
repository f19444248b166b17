#include "orchestrator/exec/slurm/slurm_executor.h"

#include <fmt/format.h>

#include <csignal>

#include "orchestrator/base/error.h"
#include "orchestrator/exec/local/python_files.h"
#include "orchestrator/model/layout.h"

namespace sweep::slurm {
namespace {

// Together these limit us to 200 file opens a second, however many jobs there are.
constexpr Seconds kTick = 0.25;
constexpr std::size_t kMailboxesPerTick = 50;

constexpr Seconds kWaitAfterKill = 3;
constexpr int kMaxFailedStarts = 20;

// A SIGKILL that we did not send may have come from Slurm too, as for its memory limit.
bool needs_slurm_state(const remote::ExitEvent& exit_event) {
  return exit_event.was_signalled ||
         (exit_event.exit.signal == SIGKILL &&
          exit_event.exit.forced_reason.value_or(Reason::kSignal) == Reason::kSignal);
}

void set_reason_from_slurm(Exit& exit, const std::optional<JobEnd>& end, Reason otherwise) {
  exit.forced_reason = end ? end->reason().value_or(otherwise) : otherwise;
  exit.detail = exit.forced_reason == Reason::kStopped ? ""
                : end                                  ? end->describe()
                                                       : "its job was ended, and Slurm has not said why";
}

}  // namespace

SlurmExecutor::SlurmExecutor(std::shared_ptr<LoginNode> node, const LoadedSweep& sweep, Setup setup)
    : node_(std::move(node)),
      spec_(sweep.spec),
      setup_(std::move(setup)),
      source_{fs::absolute(spec_.source.path), spec_.source.text, spec_.source.overrides,
              spec_.source.snapshot},
      commands_(spec_, setup_.sweep_folder, setup_.created_at, setup_.step_size),
      batch_(*node_, commands_, spec_.slurm->poll, *this),
      stop_request_(setup_.sweep_folder),
      script_(sweep.program.script) {
  if (runs_as_steps(spec_))
    steps_.emplace(*node_, commands_, static_cast<std::size_t>(setup_.slots), spec_.slurm->poll,
                   static_cast<LauncherListener&>(*this));
  make_folders(commands_.folder());
  commands_.write_job_script();
  // Here, so that the nodes find them in place and do not all write them at once.
  PythonFiles{python_folder(setup_.sweep_folder)}.write();
  stop_request_.clear();
  timer_ = node_->after(0, [this] {
    // The scheduler has adopted its attempts by now. Any other mailbox belongs to a job that is no longer
    // wanted.
    std::set<std::string> keys;
    for (const auto& [key, slot] : slot_of_) keys.insert(key);
    if (remote::remove_mailboxes(commands_.folder(), keys)) batch_.poll_soon();
    tick();
  });
}

SlurmExecutor::RemoteAttempt& SlurmExecutor::follow(int slot, const Trial& trial, AttemptListener& listener) {
  if (const auto finished = finished_.extract(slot)) finished.mapped().remove();
  const std::string key = remote::attempt_key(trial);
  fault_listener_ = &listener;
  slot_of_[key] = slot;
  return attempts_.emplace(slot, RemoteAttempt{key, {commands_.folder(), key}, {slot, listener}, &batch_})
      .first->second;
}

void SlurmExecutor::start(int slot, const Trial& trial, AttemptListener& listener) {
  if (is_detached_) return;
  RemoteAttempt& attempt = follow(slot, trial, listener);
  try {
    attempt.mailbox.prepare({source_, spec_.name, setup_.sweep_folder, trial});
    submit(attempt);
  } catch (const EnvironmentError& error) {
    attempt.fault = error.what();
  }
}

void SlurmExecutor::submit(RemoteAttempt& attempt) {
  attempt.launcher = steps_ ? static_cast<Launcher*>(&*steps_) : &batch_;
  attempt.launcher->submit(attempt.key);
}

// All its events are replayed, and replace whatever the store already has of them.
void SlurmExecutor::adopt(int slot, const Trial& trial, AttemptListener& listener) {
  if (!remote::Mailbox(commands_.folder(), remote::attempt_key(trial)).is_prepared())
    return start(slot, trial, listener);
  RemoteAttempt& attempt = follow(slot, trial, listener);
  attempt.is_adopted = true;
  batch_.adopt(attempt.key);
}

void SlurmExecutor::stop(int slot) {
  ask_to_end(slot, remote::ControlCommand::kStop,
             spec_.limits.grace + kWaitAfterKill + spec_.slurm->file_wait);
}

void SlurmExecutor::kill(int slot) {
  ask_to_end(slot, remote::ControlCommand::kKill, kWaitAfterKill);
}

void SlurmExecutor::ask_to_end(int slot, remote::ControlCommand command, Seconds timeout) {
  const auto found = attempts_.find(slot);
  if (found == attempts_.end() || is_detached_ ||
      (found->second.is_stopping && command == remote::ControlCommand::kStop))
    return;
  RemoteAttempt& attempt = found->second;
  attempt.is_stopping = true;
  attempt.mailbox.send(command);
  attempt.is_revoked = attempt.is_revoked || attempt.mailbox.revoke();
  if (attempt.is_revoked) attempt.launcher->cancel(attempt.key);
  attempt.deadline = std::min(attempt.deadline, node_->now() + (attempt.job_end ? kWaitAfterKill : timeout));
}

bool SlurmExecutor::detach() {
  if (steps_) return false;
  is_detached_ = true;
  timer_.reset();
  batch_.detach();
  return true;
}

void SlurmExecutor::close(const std::function<void()>& callback) {
  timer_.reset();
  if (is_detached_) return callback();
  batch_.close([this, callback] {
    for (const auto& [slot, mailbox] : finished_) mailbox.remove();
    steps_ ? steps_->close(callback) : callback();
  });
}

void SlurmExecutor::on_job(const std::string& key, const std::string& job) {
  const int slot = slot_of_.at(key);
  attempts_.at(slot).job = job;
  attempts_.at(slot).events.listener().on_queued(slot, job);
}

void SlurmExecutor::on_job_end(const std::string& key, const JobEnd& end) {
  const auto slot = slot_of_.find(key);
  if (slot == slot_of_.end()) return;
  RemoteAttempt& attempt = attempts_.at(slot->second);
  attempt.job_end = end;
  attempt.is_revoked = attempt.is_revoked || attempt.mailbox.revoke();
  attempt.deadline = std::min(attempt.deadline,
                              node_->now() + (attempt.is_stopping ? kWaitAfterKill : spec_.slurm->file_wait));
  if (attempt.launcher != &batch_)
    poll_mailbox(slot->second);  // at once, because a step's CPUs are idle until then
}

void SlurmExecutor::on_no_job(const std::string& key) {
  RemoteAttempt& attempt = attempts_.at(slot_of_.at(key));
  if (attempt.mailbox.is_waiting()) return submit(attempt);
  on_job_end(key, {.output = summarize_output(try_read_file(attempt.mailbox.output()).value_or(""))});
}

void SlurmExecutor::on_refusal(const std::string& message) {
  fault_listener_->on_fault(message);
}

void SlurmExecutor::tick() {
  timer_ = node_->after(kTick, [this] { tick(); });
  for (std::size_t left = std::min(attempts_.size(), kMailboxesPerTick);
       left > 0 && !attempts_.empty() && !is_detached_; --left) {
    const auto next = attempts_.lower_bound(next_to_poll_);
    const int slot = (next == attempts_.end() ? attempts_.begin() : next)->first;
    next_to_poll_ = slot + 1;
    poll_mailbox(slot);
  }
  if (++ticks_ % 4 == 0 && stop_request_.is_pending()) {
    stop_request_.clear();
    setup_.on_stop_request();
  }
}

void SlurmExecutor::poll_mailbox(int slot) {
  RemoteAttempt& attempt = attempts_.at(slot);
  const std::vector<remote::Event> events = attempt.mailbox.receive();
  const auto* exit_event = events.empty() ? nullptr : std::get_if<remote::ExitEvent>(&events.back());
  if (attempt.is_adopted && !attempt.events.has_launched() && exit_event != nullptr &&
      exit_event->exit.code == 0 && !exit_event->exit.forced_reason && !exit_event->was_signalled)
    attempt.events.listener().on_found_finished(slot);
  for (const remote::Event& event : events) forward_event(slot, attempt, event);
  // While events still come, more may follow.
  if (!events.empty() && !attempt.events.exit_event()) {
    if (!attempt.is_stopping)
      attempt.deadline = std::max(attempt.deadline, node_->now() + spec_.slurm->file_wait);
    return;
  }
  const std::optional<Exit> exit = exit_if_over(attempt);
  if (!exit) return;
  if (!attempt.events.exit_event()) {
    attempt.mailbox.send(remote::ControlCommand::kKill);
    attempt.launcher->cancel(attempt.key);
  }
  if (!attempt.events.has_launched()) attempt.events.listener().on_launch(slot, {});
  batch_.forget(attempt.key);
  slot_of_.erase(attempt.key);
  finished_.emplace(slot, attempt.mailbox);
  attempts_.extract(slot).mapped().events.listener().on_exit(slot, *exit);
}

void SlurmExecutor::forward_event(int slot, RemoteAttempt& attempt, const remote::Event& event) {
  attempt.events.forward(event);
  if (const auto* launch = std::get_if<Launch>(&event)) {
    has_any_launched_ = true;
    failed_starts_ = 0;
    batch_.note_start(attempt.key, launch->job.value_or(""));
    if (const auto warning = script_.check(launch->script_hash))
      attempt.events.listener().on_warning(slot, *warning);
  } else if (const auto* end = std::get_if<remote::ExitEvent>(&event)) {
    if (needs_slurm_state(*end) && attempt.launcher == &batch_) batch_.poll_soon();
  }
}

std::optional<Exit> SlurmExecutor::exit_if_over(RemoteAttempt& attempt) {
  const bool is_overdue = node_->now() >= attempt.deadline;
  const Reason otherwise = attempt.is_stopping ? Reason::kStopped : Reason::kLost;
  if (attempt.events.exit_event()) {
    Exit exit = attempt.events.exit_event()->exit;
    if (!needs_slurm_state(*attempt.events.exit_event())) return exit;
    if (!attempt.job_end && !is_overdue) return std::nullopt;
    if (attempt.events.exit_event()->was_signalled || (attempt.job_end && attempt.job_end->reason()))
      set_reason_from_slurm(exit, attempt.job_end, otherwise);
    return exit;
  }
  if (attempt.is_revoked || attempt.fault) return exit_without_start(attempt);
  if (!is_overdue) return std::nullopt;
  Exit exit{.seconds = attempt.events.seconds()};
  set_reason_from_slurm(exit, attempt.job_end, otherwise);
  return exit;
}

Exit SlurmExecutor::exit_without_start(const RemoteAttempt& attempt) {
  Exit exit{.forced_reason = Reason::kStopped};
  if (attempt.fault) attempt.events.listener().on_fault(*attempt.fault);
  if (attempt.is_stopping || attempt.fault) return exit;
  const JobEnd& end = *attempt.job_end;
  set_reason_from_slurm(exit, end, end.state.empty() ? Reason::kLost : Reason::kNodeFailure);
  if (end.reason() || end.state.empty()) return exit;
  // Once trials have run, the cause is more likely one bad node than the set-up.
  if (!has_any_launched_ || ++failed_starts_ == kMaxFailedStarts) {
    attempt.events.listener().on_fault(
        fmt::format("the {} ended before its trial began. {}\nEvery node must see and may write {}, and must "
                    "see {} and {}. Keep "
                    "them on a shared file system; --db moves the first.",
                    attempt.job.empty() ? "step" : "job " + attempt.job, end.describe(),
                    setup_.sweep_folder.string(), spec_.workdir.string(), commands_.program().string()));
  }
  return exit;
}

}  // namespace sweep::slurm
