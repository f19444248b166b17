#pragma once

#include <memory>
#include <string>
#include <vector>

#include "orchestrator/ports/clock.h"
#include "orchestrator/views/terminal.h"

namespace spdlog {
class logger;
}  // namespace spdlog

namespace sweep {

// Standard error during a run: ordinary lines, and below them a few live lines that are redrawn in place.
// Only one may exist at a time.
//
// It writes from a thread of its own, because Ctrl-S or a full pipe must not hold up the event loop.
// If the reader falls thousands of writes behind, the oldest are dropped.
class Console {
 public:
  explicit Console(Clock& clock);
  ~Console();  // waits until all is written

  const Terminal& terminal() const { return terminal_; }

  void print(const std::string& lines);

  // Each line must fit the terminal's width. It does nothing for a pipe, or in a background job.
  void show_live(std::vector<std::string> lines);

  // The live lines are no longer just above the cursor, so they cannot be erased.
  void forget_live() { live_lines_drawn_ = 0; }

 private:
  void write(const std::string& lasting);
  void flush();

  Clock& clock_;
  std::string held_;
  Clock::Timer hold_timer_;

  Terminal terminal_;
  std::shared_ptr<spdlog::logger> logger_;
  std::vector<std::string> live_;
  std::size_t live_lines_drawn_ = 0;
};

}  // namespace sweep
