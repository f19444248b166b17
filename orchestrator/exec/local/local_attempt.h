#pragma once

#include <array>
#include <csignal>
#include <optional>

#include "orchestrator/exec/local/epoch_meter.h"
#include "orchestrator/exec/local/guardian_link.h"
#include "orchestrator/ingest/log_file.h"
#include "orchestrator/ingest/output_reader.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/ports/executor.h"

namespace sweep {

// One attempt, from the orchestrator's side: its output, its clock and its time limits.
class LocalAttempt {
 public:
  struct Context {
    EventLoop& loop;
    GuardianLink& guardian;
    AttemptListener& listener;
    Monitor& monitor;
    const SweepSpec& spec;
    const ParsingRules& rules;
    int slot;
  };

  // Asks the guardian to start it. Throws EnvironmentError.
  LocalAttempt(const Context& context, const Trial& trial, const fs::path& folder, SpawnRequest request,
               Launch launch);

  void on_started(pid_t pid, Seconds at, bool is_warm);
  void on_warning(const std::string& message) const { context_.listener.on_warning(context_.slot, message); }

  // Reads the last of the output. Nothing for `ending` means that the guardian died.
  Exit finish(const std::optional<guardian::Ending>& ending);

  void stop(Reason reason, std::string detail, int signal = SIGTERM);
  void kill();

  // The attempt's clock stands still in between.
  void suspend();
  void resume();

 private:
  static constexpr std::size_t kSmallestRead = 1 << 10;
  static constexpr std::size_t kLargestRead = 64 << 10;

  Seconds elapsed() const { return suspended_at_.value_or(monotonic_seconds() - origin_); }
  void start_measuring(pid_t leader);
  bool read(Stream stream, std::size_t most);
  void drain();
  void append_to_log(std::string_view bytes);
  void look_for_sigterm_handler();
  void look_for_full_disk(const std::string& error_tail) const;
  void check_deadlines();
  Exit exit_of(const guardian::Ending& ending) const;

  Context context_;
  fs::path folder_;
  SpawnRequest request_;
  Launch launch_;
  std::optional<LogWriter> log_;
  OutputReader reader_;
  std::optional<EpochMeter> meter_;
  std::string error_tail_;

  std::array<Descriptor, 2> pipes_;
  std::array<EventLoop::Handle, 2> watches_;
  EventLoop::Handle timer_;

  Seconds origin_ = monotonic_seconds();
  std::size_t turn_bytes_ = kLargestRead;
  std::optional<Seconds> suspended_at_;
  Seconds last_output_ = 0;
  Seconds last_look_ = 0;
  std::optional<Seconds> kill_at_;
  std::optional<Reason> stop_reason_;
  std::string stop_detail_;
  bool has_reported_ = false;
  bool handles_sigterm_ = false;
};

}  // namespace sweep
