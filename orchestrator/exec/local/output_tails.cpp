#include "orchestrator/exec/local/output_tails.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/model/error_line.h"

namespace sweep {
namespace {

constexpr std::size_t kShortTailBytes = 8 << 10;
// A C++ backtrace or a tracker's summary may come after the error.
constexpr std::size_t kLongTailBytes = 64 << 10;

std::string_view last_bytes(std::string_view text, std::size_t count) {
  return text.substr(text.size() - std::min(text.size(), count));
}

}  // namespace

void OutputTails::add(std::string_view data, bool is_errors) {
  Tail& tail = is_errors ? errors_ : output_;
  const std::size_t kept = is_errors ? kLongTailBytes : kShortTailBytes;
  tail.text += last_bytes(data, kept);
  if (tail.text.size() <= 2 * kept) return;
  const std::size_t dropped = tail.text.size() - kept;
  tail.text.erase(0, dropped);
  for (std::size_t* mark : {&tail.before_progress, &tail.survived}) *mark -= std::min(*mark, dropped);
}

// It takes two reports some time apart, since buffered output may be flushed after the error.
void OutputTails::note_progress(Seconds now) {
  constexpr Seconds kMinInterval = 1;
  if (now < progress_at_ + kMinInterval) return;
  progress_at_ = now;
  for (Tail* tail : {&output_, &errors_})
    tail->survived = std::exchange(tail->before_progress, tail->text.size());
}

void OutputTails::describe(Exit& exit) const {
  constexpr std::size_t kLines = 12;
  exit.error_tail = last_lines(last_bytes(errors_.text, kShortTailBytes), kLines);
  // A program has no last words for SIGKILL, which is usually the kernel's answer to a lack of memory.
  if (exit.code == 0 || exit.forced_reason || exit.signal == SIGKILL) return;
  exit.printed_error = find_error_line(errors_.text.substr(errors_.survived),
                                       output_.text.substr(output_.survived), !exit.signal);
}

}  // namespace sweep
