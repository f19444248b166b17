#include "orchestrator/model/error_line.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/utf8.h"

namespace sweep {
namespace {

// How surely a line names the error. The last line of the highest kind is chosen.
enum class Certainty { kNone, kOfThread, kLastWords, kNativeError, kException };

struct ErrorCandidate {
  Certainty certainty = Certainty::kNone;
  std::string line;
};

bool has_match(std::string_view line, const RE2& pattern) {
  return RE2::PartialMatch({line.data(), line.size()}, pattern);
}

bool is_complaint(std::string_view line) {
  static const RE2 kComplaint(
      R"((?i)\b(fatal|failed|cannot|can't|could not|unable|invalid|denied|not found|no such|no space|killed|aborted)"
      R"(|out of memory|segmentation fault|panicked)\b|(?-i)\b(ERROR|CRITICAL)\b)");
  return has_match(line, kComplaint);
}

// What trackers, launchers and loggers say whether or not anything is wrong.
bool is_chatter(std::string_view line) {
  static const RE2 kChatter(
      R"(^wandb:( [^E]|$)|^(\[?(COMET|neptune|ClearML)|srun:|slurmstepd:|Set the environment variable HYDRA))"
      R"(|View (run|experiment) |Find logs at|Warning\b|^(?i:warning)\b|\b(WARN|WARNING|INFO|DEBUG)\b)"
      R"(|^\[?[IW]\d{4} |^E\d{4} .*\.cc:\d+\]|^[\d :.-]+: [IWE] |^\W*$|^(?i:see|try|usage|please|hint|note|exiting)\b)");
  return has_match(line, kChatter);
}

bool is_progress(std::string_view line) {
  static const RE2 kFigures(
      R"(@sweep|\d%\||\d ?(it/s|s/it)|(?i)(loss|acc|accuracy)\W+\d|(\b|_)error: *[-+.\de]+%?$)");
  static const RE2 kCount(R"((?i)^\W*(epoch|step|iter\w*)\W*\d)");
  return has_match(line, kFigures) || (has_match(line, kCount) && !is_complaint(line));
}

// Reads a stream's lines in order, and keeps the one that most surely names the error.
class ErrorFinder {
 public:
  explicit ErrorFinder(bool has_exited) : has_exited_(has_exited) {}

  void read(std::string line) {
    // What torchrun and exception groups put before each line.
    static const RE2 kPrefix(R"(^(\[(rank|default)\d+\]: ?)+|^ +\| )");
    static const RE2 kTraceback(R"(^Traceback \(most recent call last\)|^  File ".*", line \d)");
    static const RE2 kException(
        R"(^(Exception in thread "main" )?([\w.]+\.)?([A-Z]\w*)?(Error|Exception)(:|$))");
    static const RE2 kClassName(R"(^(\w+\.|<locals>\.)*(_?[A-Z]\w*|\w+\.\w+)(:|$))");
    RE2::Replace(&line, kPrefix, "");
    if (read_continuation(line)) return;
    if (has_match(line, kTraceback)) {
      is_in_traceback_ = true;
    } else if (is_in_traceback_ ? has_match(line, kClassName)
                                : has_match(line, kException) && !is_progress(line)) {
      read_exception(line);
    } else if (!read_heading(line) && !(is_in_traceback_ && line.starts_with(' '))) {
      read_plain(line);
    }
    previous_ = std::move(line);
  }

  const ErrorCandidate& best() const { return best_; }

 private:
  bool offer(Certainty certainty, std::string_view line) {
    if (certainty == Certainty::kNone || certainty < best_.certainty) return false;
    best_ = {certainty, std::string(trim(line))};
    return true;
  }

  // The program went on after some tracebacks, as the line before them says.
  bool read_heading(std::string_view line) {
    static const RE2 kIgnored(R"(^(Exception ignored |Error in atexit|--- Logging error))");
    static const RE2 kChained(R"(^(During handling of the above|The above exception was))");
    if (has_match(line, kIgnored)) {
      next_certainty_ = Certainty::kNone;
    } else if (line.starts_with("Exception in thread ")) {
      next_certainty_ = Certainty::kOfThread;
    } else if (has_match(line, kChained)) {
      next_certainty_ = last_certainty_;
    } else {
      return false;
    }
    return true;
  }

  void read_exception(const std::string& line) {
    // A launcher's own exception only says that its child failed.
    static const RE2 kOfLauncher(
        R"(ChildFailedError|CalledProcessError|ProcessExitedException|SignalException)");
    static const RE2 kIncomplete(R"(: *$|Exception encountered when calling)");
    is_in_traceback_ = false;
    last_certainty_ = std::exchange(next_certainty_, Certainty::kException);
    // An exception ends Python with a status, so one before a signal was caught.
    if (!has_exited_) return;
    const bool is_best = offer(
        has_match(line, kOfLauncher) ? std::min(last_certainty_, Certainty::kOfThread) : last_certainty_,
        line);
    if (is_best && has_match(line, kIncomplete)) incomplete_ = best_.line;
    awaits_cause_ = is_best && has_match(line, kIncomplete);
  }

  // Some messages give their cause on the next line. TensorFlow gives it just before the node's name.
  bool read_continuation(std::string_view line) {
    if (line.find("[[{{node") != std::string_view::npos && !incomplete_.empty() &&
        best_.line.starts_with(incomplete_)) {
      best_.line = incomplete_ + " " + std::string(trim(previous_));
      return true;
    }
    if (!std::exchange(awaits_cause_, false) || is_chatter(line)) return false;
    best_.line += " " + std::string(trim(line));
    previous_ = line;
    return true;
  }

  void read_plain(std::string_view line) {
    static const RE2 kUsageError(R"(^[\w.-]+: error: )");
    static const RE2 kNativeError(
        R"(^\s+what\(\): |^(\S+: ){0,2}(?i:(fatal )?error)( in .*)?: |^Fatal Python error|^F\d{4} |^[\d :.-]+: F )"
        R"(|Assertion .* failed|^Could not |^No such option)");
    if (is_progress(line)) {
      if (best_.certainty == Certainty::kLastWords) best_ = {};  // so they were not its last
    } else if (is_chatter(line)) {
      return;
    } else if (has_match(line, kNativeError)) {
      offer(has_match(line, kUsageError) ? Certainty::kException : Certainty::kNativeError, line);
    } else if (!line.starts_with(' ')) {
      offer(Certainty::kLastWords, line);
    }
  }

  bool has_exited_;
  ErrorCandidate best_;
  std::string previous_;
  std::string incomplete_;  // the latest exception whose line did not say its cause
  bool awaits_cause_ = false;
  bool is_in_traceback_ = false;
  Certainty next_certainty_ = Certainty::kException;
  Certainty last_certainty_ = Certainty::kException;
};

ErrorCandidate best_candidate(std::string_view stream, bool has_exited) {
  const std::string lines = last_lines(stream, SIZE_MAX);
  ErrorFinder finder(has_exited);
  for (const std::string_view line : split(lines, '\n')) finder.read(std::string(line));
  return finder.best();
}

}  // namespace

std::string find_error_line(std::string_view standard_error, std::string_view standard_output,
                            bool has_exited) {
  constexpr std::size_t kMaxBytes = 400;
  ErrorCandidate in_errors = best_candidate(standard_error, has_exited);
  ErrorCandidate in_output = best_candidate(standard_output, has_exited);
  const auto is_plain = [](const ErrorCandidate& each) {
    return each.certainty == Certainty::kLastWords && !is_complaint(each.line);
  };
  if (is_plain(in_output)) in_output = {};
  if (is_plain(in_errors) && (!has_exited || in_output.certainty == Certainty::kLastWords)) in_errors = {};
  const std::string_view line = in_output.certainty > in_errors.certainty ? in_output.line : in_errors.line;
  std::size_t size = 0;
  while (size < line.size() && size < kMaxBytes) size += first_character(line.substr(size)).size;
  return std::string(line.substr(0, size)) + (size < line.size() ? "..." : "");
}

std::string error_group_key(std::string_view error_line) {
  static const RE2 kNumber(R"(0x[\da-f]+|\d[\d.,]*(e[-+]?\d+)?( ?([KMGT]i?B|bytes))?)");
  std::string key(error_line);
  RE2::GlobalReplace(&key, kNumber, "0");
  return key;
}

}  // namespace sweep
