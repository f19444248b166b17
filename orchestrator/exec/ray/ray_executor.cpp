#include "orchestrator/exec/ray/ray_executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"
#include "orchestrator/exec/remote/mailbox.h"
#include "orchestrator/model/json.h"
#include "orchestrator/model/layout.h"

namespace sweep::ray {
namespace {

using remote::ControlCommand;

constexpr Seconds kReconnectDelay = 5;
constexpr Seconds kWaitAfterKill = 5;
constexpr Seconds kMaxWaitToStop = 15;
constexpr Seconds kMaxWaitForClose = 30;

}  // namespace

RayExecutor::RayExecutor(EventLoop& loop, const LoadedSweep& sweep, Setup setup)
    : loop_(loop), sweep_(sweep), setup_(std::move(setup)), git_head_(sweep.spec.workdir) {
  if (!setup_.has_detached_attempts) return;
  connect();
  while (!is_ready_) {
    if (driver_->read()) continue;
    throw EnvironmentError(
        driver_failure() +
        "\nThe last run left trials on a Ray cluster. If that is gone for good, go on with a new one, or "
        "with --set executor=local --take-over.");
  }
  has_worked_ = true;
  send_soon();
}

std::string RayExecutor::add_attempt(int slot, const Trial& trial, AttemptListener& listener) {
  std::string key = remote::attempt_key(trial);
  if (std::string earlier = std::exchange(key_in_slot_[slot], key); !earlier.empty())
    to_release_.push_back(std::move(earlier));
  const Fields job = {{"key", key},
                      {"folder", trial_folder("", trial.number).string()},
                      {"log", log_path("", trial.attempts).string()}};
  attempts_.emplace(key, RemoteAttempt{slot, job, {slot, listener}});
  fault_listener_ = &listener;
  send_soon();
  return key;
}

void RayExecutor::start(int slot, const Trial& trial, AttemptListener& listener) {
  if (is_detached_) return;
  const SweepSpec& spec = sweep_.spec;
  remote::TrialRequest request{spec.source, spec.name, setup_.sweep_folder, trial};
  request.source.path = fs::absolute(request.source.path);
  if (spec.config_file) request.config_file = spec.config_file->path;
  const std::string key = add_attempt(slot, trial, listener);
  attempts_.at(key).unsent_request = remote::encode(request);
  changed_.insert(key);
}

void RayExecutor::adopt(int slot, const Trial& trial, AttemptListener& listener) {
  add_attempt(slot, trial, listener);
}

void RayExecutor::ask_to_end(int slot, ControlCommand command) {
  const auto key = key_in_slot_.find(slot);
  const auto found = key == key_in_slot_.end() ? attempts_.end() : attempts_.find(key->second);
  if (found == attempts_.end() || is_detached_ || found->second.command >= command) return;
  found->second.command = command;
  changed_.insert(found->first);
  send_soon();
  if (!has_worked_ || has_given_up_) return end_after(is_ready_ ? kWaitAfterKill : 0, found->first);
  if (!is_ready_) return leave_if_all_are_stopping();
  // Otherwise there is no deadline: the cluster always reports an end, though a large folder may take long to
  // come.
  if (command == ControlCommand::kKill) end_after(kWaitAfterKill, found->first);
}

void RayExecutor::end_after(Seconds delay, const std::string& key) {
  attempts_.at(key).deadline = loop_.after(delay, [this, key] {
    finish(key, {.forced_reason = Reason::kStopped, .seconds = attempts_.at(key).events.seconds()});
  });
}

// A run that is being stopped must not wait for the cluster to come back. Its attempts stay on record as left
// there.
void RayExecutor::leave_if_all_are_stopping() {
  if (leaving_timer_) return;
  leaving_timer_ = loop_.after(kMaxWaitToStop, [this] {
    leaving_timer_.reset();
    const auto is_stopping = [](const auto& each) { return each.second.command != ControlCommand::kNone; };
    if (!is_ready_ && !is_detached_ && !attempts_.empty() && std::ranges::all_of(attempts_, is_stopping))
      give_up("Ray does not answer, so trials may still be running there; `sweep stop` tries again.");
  });
}

void RayExecutor::give_up(const std::string& reason) {
  has_given_up_ = true;
  if (has_worked_ && setup_.on_unreachable) return setup_.on_unreachable(reason);
  for (const auto& [key, attempt] : attempts_) end_after(0, key);
  fault_listener_ == nullptr ? setup_.on_notice(reason) : fault_listener_->on_fault(reason);
}

void RayExecutor::finish(const std::string& key, const Exit& exit) {
  const RemoteAttempt attempt = std::move(attempts_.extract(key).mapped());
  if (!attempt.events.has_launched()) attempt.events.listener().on_launch(attempt.slot, {});
  attempt.events.listener().on_exit(attempt.slot, exit);
}

bool RayExecutor::detach() {
  is_detached_ = true;
  attempts_.clear();
  timer_ = loop_.after(0, [this] { driver_.reset(); });
  return true;
}

void RayExecutor::close(const std::function<void()>& callback) {
  if (is_detached_) return callback();
  timer_.reset();
  send_timer_.reset();
  if (!is_ready_) return callback();
  on_closed_ = callback;
  send_waiting();
  driver_->send("close", {});
  timer_ = loop_.after(kMaxWaitForClose, [this] { on_driver_end(); });
}

void RayExecutor::connect() {
  // The name must tell this sweep from an earlier one in the same folder, and from a copy of it.
  const std::string name =
      fmt::format("cleansweep-{:016x}", stable_hash(setup_.sweep_folder.string() + setup_.created_at));
  failure_.clear();
  driver_.emplace(
      loop_, sweep_, setup_.sweep_folder,
      Fields{{"name", name}, {"has_detached_attempts", setup_.has_detached_attempts && !has_worked_}},
      [this](std::string_view line) { on_line(line); }, [this] { on_driver_end(); });
}

// Not at once, because the driver must be told of all the adopted attempts together.
void RayExecutor::send_soon() {
  if (send_timer_) return;
  send_timer_ = loop_.after(0, [this] {
    send_timer_.reset();
    if (is_detached_ || has_given_up_) return;
    try {
      if (!driver_ && !timer_) connect();
    } catch (const EnvironmentError& error) {
      failure_ = error.what();
      return on_driver_end();
    }
    if (is_ready_) send_waiting();
  });
}

void RayExecutor::send_waiting() {
  if (!std::exchange(has_sent_follow_, true)) {
    std::vector<Value> jobs;
    for (const auto& [key, attempt] : attempts_) {
      if (!attempt.unsent_request.empty()) continue;
      Fields job = attempt.job;
      job.push_back({"received", attempt.received});
      jobs.emplace_back(std::move(job));
      changed_.insert(key);
    }
    driver_->send("follow", std::move(jobs));
  }
  for (const std::string& key : std::exchange(to_release_, {})) driver_->send("release", key);
  for (const std::string& key : std::exchange(changed_, {})) {
    const auto found = attempts_.find(key);
    if (found == attempts_.end()) continue;
    RemoteAttempt& attempt = found->second;
    if (!attempt.unsent_request.empty()) {
      Fields job = attempt.job;
      job.push_back({"request", std::exchange(attempt.unsent_request, "")});
      driver_->send("start", std::move(job));
    }
    if (attempt.command != ControlCommand::kNone)
      driver_->send(attempt.command == ControlCommand::kStop ? "stop" : "kill", key);
  }
}

void RayExecutor::on_line(std::string_view line) {
  if (is_detached_) return;
  if (!line.starts_with('[')) {
    const std::size_t space = line.find(' ');
    return on_event(std::string(line.substr(0, space)), line.substr(space + 1));
  }
  std::vector<Value> words = parse_json(line).value_or(Value()).items();
  words.resize(4);
  const std::string verb = words[0].argument();
  const std::string text = words[1].argument();
  const auto attempt = attempts_.find(text);
  if (verb == "ready") {
    is_ready_ = true;
    send_soon();
  } else if (verb == "accepted") {
    has_worked_ = true;
  } else if (verb == "notice" && reported_failure_.empty()) {
    setup_.on_notice(text);
  } else if (verb == "fault" && fault_listener_ != nullptr) {
    fault_listener_->on_fault(text);
  } else if (verb == "failed") {
    failure_ = text;
    has_given_up_ = words[2].real() != 0;
  } else if (attempt == attempts_.end()) {
    return;
  } else if (verb == "ended") {
    on_ended(text, words[2].argument(), words[3].argument());
  } else if (verb == "warning") {
    attempt->second.events.listener().on_warning(attempt->second.slot, words[2].argument());
  } else if (verb == "finished" && attempt->second.received == 0) {
    attempt->second.events.listener().on_found_finished(attempt->second.slot);
  }
}

void RayExecutor::on_event(const std::string& key, std::string_view line) {
  const auto attempt = attempts_.find(key);
  if (attempt == attempts_.end()) return;
  if (!std::exchange(reported_failure_, "").empty()) setup_.on_notice("Ray answers again.");
  ++attempt->second.received;
  remote::Event event = remote::event_or_warning(line);
  // The node has a copy of the code, and no repository.
  if (auto* launch = std::get_if<Launch>(&event)) launch->git_commit = git_head_.current();
  attempt->second.events.forward(event);
}

void RayExecutor::on_ended(const std::string& key, const std::string& reason, const std::string& detail) {
  const remote::EventRelay& events = attempts_.at(key).events;
  const auto& end = events.exit_event();
  if (!end)
    return finish(key, {.forced_reason = reason_named(reason).value_or(Reason::kLost),
                        .detail = detail,
                        .seconds = events.seconds()});
  Exit exit = end->exit;
  if (end->was_signalled) {
    exit.forced_reason = Reason::kNodeFailure;
    exit.detail = "its node's processes were told to end";
  }
  finish(key, exit);
}

std::string RayExecutor::driver_failure() const {
  if (!failure_.empty()) return failure_;
  return "the process that talks to Ray has ended; its log is " +
         DriverLink::log_path(setup_.sweep_folder).string();
}

void RayExecutor::on_driver_end() {
  driver_.reset();
  is_ready_ = has_sent_follow_ = false;
  if (on_closed_) {
    timer_.reset();
    return std::exchange(on_closed_, {})();
  }
  if (is_detached_) return;
  const std::string failure = driver_failure();
  if (has_given_up_ || !has_worked_) return give_up(failure);
  leave_if_all_are_stopping();
  if (std::exchange(reported_failure_, failure) != failure)
    setup_.on_notice("We have lost touch with Ray. Its trials go on if they can, and we keep trying: " +
                     failure);
  timer_ = loop_.after(kReconnectDelay, [this] {
    timer_.reset();
    send_soon();
  });
}

}  // namespace sweep::ray
