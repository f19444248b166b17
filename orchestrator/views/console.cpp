#include "orchestrator/views/console.h"

#include <spdlog/async.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "orchestrator/base/threads.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxQueueLength = 4096;

}  // namespace

Console::Console(Clock& clock) : clock_(clock), terminal_(STDERR_FILENO) {
  spdlog::init_thread_pool(kMaxQueueLength, 1, block_signals_in_this_thread);
  // A non-blocking logger drops the oldest messages when the queue is full.
  logger_ = spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>("console");
  logger_->set_formatter(
      std::make_unique<spdlog::pattern_formatter>("%v", spdlog::pattern_time_type::utc, ""));
}

Console::~Console() {
  show_live({});
  flush();
  spdlog::shutdown();
}

void Console::print(const std::string& lines) {
  write(lines + "\n");
}

void Console::show_live(std::vector<std::string> lines) {
  if (!terminal_.is_interactive()) return;
  live_ = std::move(lines);
  write("");
}

void Console::write(const std::string& lasting) {
  std::string text;
  if (live_lines_drawn_ > 0) text = fmt::format("\r\x1b[{}A\x1b[J", std::exchange(live_lines_drawn_, 0));
  text += lasting;
  if (!live_.empty() && terminal_.is_in_foreground()) {
    for (const std::string& line : live_) text += line + "\n";
    live_lines_drawn_ = live_.size();
  }
  held_ += text;
  // Text that moves the cursor is not held, because Ctrl-Z could come in between.
  if (!hold_timer_ || terminal_.is_interactive()) flush();
}

// After each write, further text is held for a moment. Otherwise every short trial would wake the writer's
// thread.
void Console::flush() {
  constexpr Seconds kHoldTime = 0.02;
  hold_timer_.reset();
  if (held_.empty()) return;
  logger_->log(spdlog::level::info, spdlog::string_view_t(held_));
  held_.clear();
  hold_timer_ = clock_.after(kHoldTime, [this] { flush(); });
}

}  // namespace sweep
