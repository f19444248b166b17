#include "orchestrator/exec/slurm/slurm_executor.h"

#include <fmt/format.h>

#include <csignal>

#include "orchestrator/base/error.h"
#include "orchestrator/exec/local/python_files.h"
#include "orchestrator/model/layout.h"

namespace sweep::slurm {
namespace {

// Together they hold the file server to 200 opens a second, however many jobs there are.
constexpr Seconds kTick = 0.25;
constexpr std::size_t kVisitsPerTick = 50;

constexpr Seconds kPatienceAfterKill = 3;
constexpr int kMostFalseStarts = 20;

// Slurm may also be behind a bare SIGKILL, as for memory.
bool needs_slurms_word(const Ending& ending) {
  return ending.was_signalled || (ending.exit.signal == SIGKILL &&
                                  ending.exit.forced_reason.value_or(Reason::kSignal) == Reason::kSignal);
}

void impose(Exit& exit, const std::optional<JobEnd>& end, Reason otherwise) {
  exit.forced_reason = end ? end->reason().value_or(otherwise) : otherwise;
  exit.detail = exit.forced_reason == Reason::kStopped ? ""
                : end                                  ? end->describe()
                                                       : "its job was ended, and Slurm has not said why";
}

}  // namespace

SlurmExecutor::SlurmExecutor(LoginNode& node, const LoadedSweep& sweep, Setup setup)
    : node_(node),
      spec_(sweep.spec),
      setup_(std::move(setup)),
      source_{fs::absolute(spec_.source.path), spec_.source.text, spec_.source.overrides},
      commands_(spec_, setup_.sweep_folder, setup_.birth),
      batch_(node, commands_, spec_.slurm->poll, *this),
      stop_request_(setup_.sweep_folder),
      script_(sweep.program.script) {
  if (runs_as_steps(spec_))
    steps_.emplace(node, commands_, static_cast<std::size_t>(setup_.slots), spec_.slurm->poll,
                   static_cast<LauncherListener&>(*this));
  make_folders(commands_.folder());
  commands_.write_job_script();
  // Here, so that the nodes find them in place and do not all write them at once.
  PythonFiles{python_folder(setup_.sweep_folder)}.write();
  stop_request_.clear();
  timer_ = node_.after(0, [this] {
    // By now the attempts that go on are adopted. Other mailboxes' jobs are unwanted, if there are any.
    std::set<std::string> keys;
    for (const auto& [key, slot] : slot_of_) keys.insert(key);
    if (remove_mailboxes(commands_.folder(), keys)) batch_.hurry();
    tick();
  });
}

SlurmExecutor::Followed& SlurmExecutor::follow(int slot, const Trial& trial, AttemptListener& listener) {
  if (const auto spent = spent_.extract(slot)) spent.mapped().remove();
  const std::string key = key_of(trial);
  fault_listener_ = &listener;
  slot_of_[key] = slot;
  return attempts_.emplace(slot, Followed{key, {commands_.folder(), key}, &listener, &batch_}).first->second;
}

void SlurmExecutor::start(int slot, const Trial& trial, AttemptListener& listener) {
  if (is_detached_) return;
  Followed& attempt = follow(slot, trial, listener);
  try {
    attempt.mailbox.prepare({source_, spec_.name, setup_.sweep_folder, trial});
    submit(attempt);
  } catch (const EnvironmentError& error) {
    attempt.fault = error.what();
  }
}

void SlurmExecutor::submit(Followed& attempt) {
  attempt.launcher = steps_ ? static_cast<Launcher*>(&*steps_) : &batch_;
  attempt.launcher->submit(attempt.key);
}

// Its events are passed on from the first, which replaces whatever the store has of them.
void SlurmExecutor::adopt(int slot, const Trial& trial, AttemptListener& listener) {
  if (!Mailbox(commands_.folder(), key_of(trial)).is_prepared()) return start(slot, trial, listener);
  Followed& attempt = follow(slot, trial, listener);
  attempt.is_adopted = true;
  batch_.adopt(attempt.key);
}

void SlurmExecutor::stop(int slot) {
  ask_to_end(slot, Mailbox::ControlCommand::kStop,
             spec_.limits.grace + kPatienceAfterKill + spec_.slurm->file_wait);
}

void SlurmExecutor::kill(int slot) {
  ask_to_end(slot, Mailbox::ControlCommand::kKill, kPatienceAfterKill);
}

void SlurmExecutor::ask_to_end(int slot, Mailbox::ControlCommand wish, Seconds patience) {
  const auto found = attempts_.find(slot);
  if (found == attempts_.end() || is_detached_ ||
      (found->second.is_stopping && wish == Mailbox::ControlCommand::kStop))
    return;
  Followed& attempt = found->second;
  attempt.is_stopping = true;
  attempt.mailbox.send(wish);
  attempt.is_revoked = attempt.is_revoked || attempt.mailbox.revoke();
  if (attempt.is_revoked) attempt.launcher->cancel(attempt.key);
  attempt.deadline =
      std::min(attempt.deadline, node_.now() + (attempt.job_end ? kPatienceAfterKill : patience));
}

bool SlurmExecutor::detach() {
  if (steps_) return false;
  is_detached_ = true;
  timer_.reset();
  batch_.let_go();
  return true;
}

void SlurmExecutor::close(const std::function<void()>& callback) {
  timer_.reset();
  if (is_detached_) return callback();
  batch_.close([this, callback] {
    for (const auto& [slot, mailbox] : spent_) mailbox.remove();
    steps_ ? steps_->close(callback) : callback();
  });
}

void SlurmExecutor::on_job(const std::string& key, const std::string& job) {
  const int slot = slot_of_.at(key);
  attempts_.at(slot).job = job;
  attempts_.at(slot).listener->on_queued(slot, job);
}

void SlurmExecutor::on_job_end(const std::string& key, const JobEnd& end) {
  const auto slot = slot_of_.find(key);
  if (slot == slot_of_.end()) return;
  Followed& attempt = attempts_.at(slot->second);
  attempt.job_end = end;
  attempt.is_revoked = attempt.is_revoked || attempt.mailbox.revoke();
  attempt.deadline = std::min(
      attempt.deadline, node_.now() + (attempt.is_stopping ? kPatienceAfterKill : spec_.slurm->file_wait));
  if (attempt.launcher != &batch_) visit(slot->second);  // steps may be short, and their CPUs idle meanwhile
}

void SlurmExecutor::on_no_job(const std::string& key) {
  Followed& attempt = attempts_.at(slot_of_.at(key));
  if (attempt.mailbox.is_untaken()) return submit(attempt);
  on_job_end(key, {.words = gist_of(try_read_file(attempt.mailbox.output()).value_or(""))});
}

void SlurmExecutor::on_refusal(const std::string& message) {
  fault_listener_->on_fault(message);
}

void SlurmExecutor::tick() {
  timer_ = node_.after(kTick, [this] { tick(); });
  for (std::size_t left = std::min(attempts_.size(), kVisitsPerTick);
       left > 0 && !attempts_.empty() && !is_detached_; --left) {
    const auto next = attempts_.lower_bound(next_to_visit_);
    const int slot = (next == attempts_.end() ? attempts_.begin() : next)->first;
    next_to_visit_ = slot + 1;
    visit(slot);
  }
  if (++ticks_ % 4 == 0 && stop_request_.is_pending()) {
    stop_request_.clear();
    setup_.on_stop_request();
  }
}

void SlurmExecutor::visit(int slot) {
  Followed& attempt = attempts_.at(slot);
  const std::vector<Event> events = attempt.mailbox.receive();
  const auto* ending = events.empty() ? nullptr : std::get_if<Ending>(&events.back());
  if (attempt.is_adopted && !attempt.has_launched && ending != nullptr && ending->exit.code == 0 &&
      !ending->exit.forced_reason && !ending->was_signalled)
    attempt.listener->on_found_finished(slot);
  for (const Event& event : events) pass_on(slot, attempt, event);
  // While events still come, more may follow.
  if (!events.empty() && !attempt.ending) {
    if (!attempt.is_stopping)
      attempt.deadline = std::max(attempt.deadline, node_.now() + spec_.slurm->file_wait);
    return;
  }
  const std::optional<Exit> exit = exit_if_over(attempt);
  if (!exit) return;
  if (!attempt.ending) {
    attempt.mailbox.send(Mailbox::ControlCommand::kKill);
    attempt.launcher->cancel(attempt.key);
  }
  if (!attempt.has_launched) attempt.listener->on_launch(slot, {});
  batch_.forget(attempt.key);
  slot_of_.erase(attempt.key);
  spent_.emplace(slot, attempt.mailbox);
  attempts_.extract(slot).mapped().listener->on_exit(slot, *exit);
}

void SlurmExecutor::pass_on(int slot, Followed& attempt, const Event& event) {
  AttemptListener& listener = *attempt.listener;
  if (const auto* launch = std::get_if<Launch>(&event)) {
    attempt.has_launched = has_any_launched_ = true;
    false_starts_ = 0;
    batch_.note_start(attempt.key, launch->job.value_or(""));
    listener.on_launch(slot, *launch);
    if (const auto warning = script_.warning_of(launch->script_hash)) listener.on_warning(slot, *warning);
  } else if (const auto* report = std::get_if<EpochReport>(&event)) {
    if (std::exchange(attempt.epoch, report->epoch) != report->epoch)
      attempt.earlier_seconds += std::exchange(attempt.epoch_seconds, 0);
    attempt.epoch_seconds = report->seconds.value_or(attempt.epoch_seconds);
    listener.on_epoch(slot, *report);
  } else if (const auto* usage = std::get_if<UsageReport>(&event)) {
    listener.on_usage(slot, *usage);
  } else if (const auto* warning = std::get_if<Warning>(&event)) {
    listener.on_warning(slot, warning->text);
  } else if (const auto* fault = std::get_if<Fault>(&event)) {
    listener.on_fault(fault->text);
  } else {
    attempt.ending = std::get<Ending>(event);
    if (needs_slurms_word(*attempt.ending) && attempt.launcher == &batch_) batch_.hurry();
  }
}

std::optional<Exit> SlurmExecutor::exit_if_over(Followed& attempt) {
  const bool is_overdue = node_.now() >= attempt.deadline;
  const Reason otherwise = attempt.is_stopping ? Reason::kStopped : Reason::kLost;
  if (attempt.ending) {
    Exit exit = attempt.ending->exit;
    if (!needs_slurms_word(*attempt.ending)) return exit;
    if (!attempt.job_end && !is_overdue) return std::nullopt;
    if (attempt.ending->was_signalled || (attempt.job_end && attempt.job_end->reason()))
      impose(exit, attempt.job_end, otherwise);
    return exit;
  }
  if (attempt.is_revoked || attempt.fault) return exit_without_start(attempt);
  if (!is_overdue) return std::nullopt;
  // Nobody saw it end, so its epochs are the best measure of its time.
  Exit exit{.seconds = attempt.earlier_seconds + attempt.epoch_seconds};
  impose(exit, attempt.job_end, otherwise);
  return exit;
}

Exit SlurmExecutor::exit_without_start(const Followed& attempt) {
  Exit exit{.forced_reason = Reason::kStopped};
  if (attempt.fault) attempt.listener->on_fault(*attempt.fault);
  if (attempt.is_stopping || attempt.fault) return exit;
  const JobEnd& end = *attempt.job_end;
  impose(exit, end, end.state.empty() ? Reason::kLost : Reason::kNodeFailure);
  if (end.reason() || end.state.empty()) return exit;
  // Once trials have run, it is more likely one bad node than the set-up.
  if (!has_any_launched_ || ++false_starts_ == kMostFalseStarts) {
    attempt.listener->on_fault(
        fmt::format("the {} ended before its trial began. {}\nEvery node must see and may write {}, and must "
                    "see {} and {}. Keep "
                    "them on a shared file system; --db moves the first.",
                    attempt.job.empty() ? "step" : "job " + attempt.job, end.describe(),
                    setup_.sweep_folder.string(), spec_.workdir.string(), commands_.program().string()));
  }
  return exit;
}

}  // namespace sweep::slurm
