#pragma once

#include <map>
#include <set>

#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/exec/ray/driver_link.h"
#include "orchestrator/exec/remote/event_relay.h"

namespace sweep::ray {

// Runs each attempt under an agent on a node of a Ray cluster. The cluster keeps all that an attempt sends
// until we release it, so a driver that dies is simply replaced.
class RayExecutor : public Executor {
 public:
  struct Setup {
    fs::path sweep_folder;
    std::string created_at;  // of the sweep
    int slots = 1;
    bool has_detached_attempts = false;
    std::function<void(const std::string&)> on_notice;
    // Attempts may be on the cluster, but we cannot go on with them. The handler must call `detach`.
    std::function<void(const std::string&)> on_unreachable;
  };

  // `loop` and `sweep` must outlive the executor. It connects only once there is work. But with detached
  // attempts it connects at once or throws EnvironmentError, so that a wrong address cannot lose them.
  RayExecutor(EventLoop& loop, const LoadedSweep& sweep, Setup setup);

  int slots() const override { return setup_.slots; }
  void start(int slot, const Trial& trial, AttemptListener& listener) override;
  void adopt(int slot, const Trial& trial, AttemptListener& listener) override;
  void stop(int slot) override { ask_to_end(slot, remote::ControlCommand::kStop); }
  void kill(int slot) override { ask_to_end(slot, remote::ControlCommand::kKill); }
  bool attempts_outlive_run() const override { return true; }
  bool detach() override;
  void close(const std::function<void()>& callback) override;

 private:
  struct RemoteAttempt {
    int slot = 0;
    Fields job;  // its key, and the paths of its folder and log
    remote::EventRelay events;
    std::string unsent_request;  // empty once a driver has had it
    std::int64_t received = 0;   // events
    remote::ControlCommand command = remote::ControlCommand::kNone;
    EventLoop::Handle deadline;
  };

  std::string add_attempt(int slot, const Trial& trial, AttemptListener& listener);
  void ask_to_end(int slot, remote::ControlCommand command);
  void end_after(Seconds delay, const std::string& key);
  void leave_if_all_are_stopping();
  void give_up(const std::string& reason);
  void finish(const std::string& key, const Exit& exit);

  void connect();
  void send_soon();
  void send_waiting();
  void on_line(std::string_view line);
  void on_event(const std::string& key, std::string_view line);
  void on_ended(const std::string& key, const std::string& reason, const std::string& detail);
  void on_driver_end();
  std::string driver_failure() const;

  EventLoop& loop_;
  const LoadedSweep& sweep_;
  Setup setup_;
  GitHead git_head_;
  std::map<std::string, RemoteAttempt> attempts_;  // by key
  // The key of each slot's latest attempt. It is released at the slot's next start, when its end is in the
  // journal.
  std::map<int, std::string> key_in_slot_;
  std::set<std::string> changed_;  // attempts whose request or command is yet to be sent
  std::vector<std::string> to_release_;
  AttemptListener* fault_listener_ = nullptr;

  std::optional<DriverLink> driver_;
  bool is_ready_ = false;
  bool has_sent_follow_ = false;
  std::string failure_;  // the driver's last words
  std::string reported_failure_;
  bool has_worked_ = false;  // attempts may be on the cluster, and a failure may be a passing one
  bool has_given_up_ = false;
  bool is_detached_ = false;
  std::function<void()> on_closed_;
  EventLoop::Handle send_timer_;
  EventLoop::Handle leaving_timer_;
  EventLoop::Handle timer_;
};

}  // namespace sweep::ray
