#include "orchestrator/model/error_line.h"

#include <re2/re2.h>

#include <utility>

#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/utf8.h"

namespace sweep {
namespace {

// How surely a line names the error. The last line of the highest kind is chosen.
enum class Certainty { kNone, kLastWords, kComplaint, kSecondary, kError };

struct ErrorCandidate {
  Certainty certainty = Certainty::kNone;
  std::string line;
};

bool has_match(std::string_view line, const RE2& pattern) {
  return RE2::PartialMatch({line.data(), line.size()}, pattern);
}

bool is_chatter(std::string_view line) {
  static const RE2 kChatter(
      R"(^wandb:( [^E]|$)|^(\[?(COMET|neptune|ClearML)|srun:|slurmstepd:|@sweep|Set the environment variable HYDRA))"
      R"(|View (run|experiment) |Find logs at|Warning\b|(?i)^warning\b|\b(?-i:WARN|WARNING|INFO|DEBUG)\b)"
      R"(|(?-i)^\[?[IWE]\d{4} |^[\d :.-]+: [IWE] |\d%\||it/s|s/it|^\W*$)");
  return has_match(line, kChatter);
}

// `ends_traceback` is for the first unindented line after a traceback's frames.
Certainty certainty_of(std::string_view line, bool ends_traceback) {
  static const RE2 kException(R"(^([\w.]+\.)?([A-Z]\w*)?(Error|Exception)(:|$))");
  static const RE2 kNativeError(
      R"(^\s+what\(\): |^(\S+: ){0,2}(?i:(fatal )?error)( in .*)?: |^Fatal Python error|^F\d{4} |^[\d :.-]+: F )"
      R"(|Assertion .* failed|^Could not |^No such option)");
  // A launcher's own exception only says that its child failed.
  static const RE2 kOfLauncher(
      R"(ChildFailedError|CalledProcessError|ProcessExitedException|SignalException)");
  static const RE2 kComplaint(
      R"((?i)\b(fatal|failed|cannot|can't|could not|unable|invalid|denied|not found|no such|no space|killed|aborted)"
      R"(|out of memory|segmentation fault|panicked)\b|(?-i)\bERROR\b)");
  static const RE2 kMeasurement(R"((?i)(\b|_)error: *[-+.\de]+%?$)");
  if (!ends_traceback && has_match(line, kMeasurement)) return Certainty::kNone;
  if (ends_traceback || has_match(line, kException))
    return has_match(line, kOfLauncher) ? Certainty::kSecondary : Certainty::kError;
  if (is_chatter(line)) return Certainty::kNone;
  if (has_match(line, kNativeError)) return Certainty::kSecondary;
  if (line.starts_with(' ')) return Certainty::kNone;
  if (has_match(line, kComplaint)) return Certainty::kComplaint;
  static const RE2 kProgress(R"((?i)\b(epoch|step|iter\w*|loss)\b\W*\d)");
  return has_match(line, kProgress) ? Certainty::kNone : Certainty::kLastWords;
}

// Reads a stream's lines in order, and keeps the one that most surely names the error.
class ErrorFinder {
 public:
  void read(std::string line) {
    static const RE2 kRankPrefix(R"(^(\[(rank|default)\d+\]: ?)+)");
    static const RE2 kTraceback(R"(^Traceback \(most recent call last\)|^  File ".*", line \d)");
    static const RE2 kExceptionName(R"(^([a-z_][\w<>]*\.)*(\w+\.)*(_?[A-Z]\w*|\w+\.\w+)(:|$))");
    // The program went on after these, so the tracebacks that follow them did not end it.
    static const RE2 kSurvived(
        R"(^(Exception ignored |Exception in thread |Error in atexit|--- Logging error))");
    RE2::Replace(&line, kRankPrefix, "");
    if (has_match(line, kSurvived)) {
      was_survived_ = true;
    } else if (has_match(line, kTraceback)) {
      is_in_traceback_ = true;
    } else if (!is_in_traceback_ || !line.starts_with(' ')) {
      const bool ends_traceback = is_in_traceback_ && has_match(line, kExceptionName);
      Certainty certainty = certainty_of(line, ends_traceback);
      if (ends_traceback) is_in_traceback_ = false;
      if (certainty == Certainty::kError && std::exchange(was_survived_, false)) certainty = Certainty::kNone;
      if (certainty != Certainty::kNone && certainty >= best_.certainty) best_ = {certainty, std::move(line)};
    }
  }

  const ErrorCandidate& best() const { return best_; }

 private:
  ErrorCandidate best_;
  bool is_in_traceback_ = false;
  bool was_survived_ = false;
};

ErrorCandidate best_candidate(std::string_view stream) {
  const std::string lines = last_lines(stream, SIZE_MAX);
  ErrorFinder finder;
  for (const std::string_view line : split(lines, '\n')) finder.read(std::string(line));
  return finder.best();
}

}  // namespace

std::string find_error_line(std::string_view standard_error, std::string_view standard_output,
                            bool has_exited) {
  constexpr std::size_t kMaxBytes = 400;
  const ErrorCandidate in_errors = best_candidate(standard_error);
  const ErrorCandidate in_output = best_candidate(standard_output);
  // Standard output's last words are usually progress.
  const bool prefers_output =
      in_output.certainty > in_errors.certainty && in_output.certainty > Certainty::kLastWords;
  if (!prefers_output && in_errors.certainty == Certainty::kLastWords && !has_exited) return "";
  const std::string_view line = trim(prefers_output ? in_output.line : in_errors.line);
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
