#pragma once

// Where a trial's Python spent its time, as the profiler samples it and the store keeps it.

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "orchestrator/base/units.h"

namespace sweep {

// A line of the user's code, a call into a library, or one of the `activity` markers.
struct Frame {
  std::string function;
  std::string file;  // set only for the user's code
  int line = 0;
  std::string library;

  bool is_users() const { return !file.empty(); }
  bool is_marker() const { return function.starts_with('('); }
  auto operator<=>(const Frame&) const = default;
};

// The names of the frames that say what a library was doing. The database stores them.
namespace activity {
inline constexpr const char* kLoading = "(data loader)";
inline constexpr const char* kCompiling = "(tracing or compiling)";
inline constexpr const char* kSaving = "(saving)";
inline constexpr const char* kWaiting = "(waiting)";
inline constexpr const char* kUnknown = "(one of several threads)";
// The frames after this one are those of another thread or process, for which the earlier ones wait.
inline constexpr const char* kWorkers = "(workers)";
}  // namespace activity

using Stack = std::vector<Frame>;  // the outermost first

bool has_activity(const Stack& stack, std::string_view marker);
// Whether the main thread was waiting for other threads or processes.
bool is_waiting(const Stack& stack);
// Returns nullptr if the stack has none of the user's code.
const Frame* innermost_users_line(const Stack& stack);

// Something that has kept growing in a trial's memory.
struct Accumulation {
  // The most telling kind comes first. The database stores these numbers.
  enum class Kind { kRetracings = 0, kOperations = 1, kHistory = 2, kItems = 3 };

  Kind kind = Kind::kItems;
  std::string what;        // completes "500 more ..."
  std::int64_t first = 0;  // the count when it began to grow
  std::int64_t latest = 0;
};

// The samples of one span of time.
struct Profile {
  std::map<Stack, Seconds> stacks;
  std::int64_t samples = 0;
  std::vector<Accumulation> accumulations;  // at the span's end

  Seconds seconds() const;
  // Extends this span with a later one.
  void append(const Profile& later);
  // Counts each stack with less than this share of the time under its nearest caller that has more.
  void fold_stacks_below(double share);
};

// Three of these fit a page of the database.
inline constexpr std::size_t kMaxProfileBytes = 1280;

// The stored form, which leaves out as much detail as it must to fit `kMaxProfileBytes`. It is empty if there
// are no samples.
std::string encode_profile(Profile profile);
// Gives an empty profile for a text that it cannot read.
Profile decode_profile(std::string_view text);

// Consecutive epochs of a trial, or consecutive steps.
struct EpochRange {
  std::int64_t trial = 0;
  std::int64_t first = 0;
  std::int64_t last = -1;
  bool is_by_step = false;

  bool empty() const { return last < first; }
};

// The profile of some epochs, or steps, taken together.
struct EpochsProfile {
  Profile profile;
  std::int64_t epochs = 0;
  std::optional<EpochRange>
      wider_range;  // what it covers, if those epochs were sampled only together with others

  Seconds per_epoch(Seconds total) const { return total / static_cast<double>(epochs); }
};

}  // namespace sweep
