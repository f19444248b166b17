#pragma once

#include <functional>

#include "orchestrator/exec/local/guardian_protocol.h"
#include "orchestrator/ingest/capture_splitter.h"
#include "orchestrator/ingest/log_file.h"
#include "orchestrator/platform/event_loop.h"
#include "orchestrator/platform/output_tap.h"
#include "orchestrator/platform/signal_relay.h"

namespace sweep {

// Runs the command of `sweep watch` as the shell would have: in our process group, on our terminal, with our
// input. Its output passes through us, and becomes the records that a guardian would send.
class WatchedCommand {
 public:
  struct Handlers {
    std::function<void(const guardian::Record&)> on_record;  // from the first output to kEnded
    // The command has been stopped, as by Ctrl-Z. The handler must call `stop_us`, which returns after `fg`.
    std::function<void(const std::function<void()>& stop_us)> on_suspension;
  };

  // `loop` and `signals` must outlive it. Throws EnvironmentError.
  WatchedCommand(EventLoop& loop, const SignalRelay& signals, const fs::path& log, std::int64_t log_limit,
                 Handlers handlers);

  // If it fails, there are no records.
  Spawned start(SpawnRequest request);

  // Prints our own lines on standard error, below any line that the command has left unfinished.
  void print(const std::string& lines);
  void finish_line();

  // Whether someone has asked it to end, as with Ctrl-C.
  bool was_interrupted() const { return was_interrupted_; }
  void forget_interruption() { was_interrupted_ = false; }

 private:
  // One of the command's streams, or both if they lead to one place. Only that keeps their exact order.
  struct Output {
    std::optional<OutputTap> tap;
    std::string unwritten;  // while there is any, the tap is not read
    EventLoop::Handle watch;
  };

  Seconds elapsed() const;
  void watch_output(Stream stream);
  bool relay(Stream stream);
  static void flush(Output& output);
  void flush_to_the_end(bool was_killed);
  void pass_on(std::string_view bytes, Stream stream, bool is_captured, Seconds time);
  void drain();
  void on_signals();
  void on_signal(const SignalRelay::Received& received);
  void check_child();
  void suspend_with_child();

  EventLoop& loop_;
  const SignalRelay& signals_;
  Handlers handlers_;
  std::optional<LogWriter> log_;  // absent after a write has failed
  std::array<Output, 2> outputs_;
  bool are_streams_joined_;
  CaptureSplitter splitter_;
  EventLoop::Handle signals_watch_;

  pid_t pid_ = -1;
  Seconds started_at_ = 0;  // later by the time for which it has been stopped
  std::optional<Seconds> stopped_at_;
  int stop_signal_ = 0;
  bool was_interrupted_ = false;
  bool is_line_unfinished_ = false;
};

}  // namespace sweep
