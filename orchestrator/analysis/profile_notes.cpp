#include "orchestrator/analysis/profile_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "orchestrator/model/statistics.h"

namespace sweep {
namespace {

bool waits_for_loader(const Stack& stack) {
  return has_activity(stack, activity::kLoading) && is_waiting(stack);
}

bool loads_without_workers(const Stack& stack) {
  const auto loader = std::ranges::find(stack, activity::kLoading, &Frame::function);
  return loader != stack.end() && loader->library == "torch" && !waits_for_loader(stack);
}

bool compiles(const Stack& stack) {
  return has_activity(stack, activity::kCompiling);
}

bool saves(const Stack& stack) {
  return has_activity(stack, activity::kSaving);
}

struct AvoidableWork {
  bool (*is_in)(const Stack&);
  double least_share;
  const char* verb;
  const char* advice;
};

constexpr std::array<AvoidableWork, 4> kAvoidableWork = {{
    {waits_for_loader, 0.3, "waits for the data loader",
     "Give it more workers, keep them with `persistent_workers`, or prepare the data once."},
    {loads_without_workers, 0.4, "is spent in the data loader",
     "Load in workers (`num_workers`), or prepare whole batches at once."},
    {compiles, 0.2, "traces or compiles functions again",
     "Make each function once, and keep the shapes of its inputs the same."},
    {saves, 0.25, "saves models", "Save less often."},
}};

// The trials in which one kind of work takes a large share.
struct WorkShares {
  std::vector<std::int64_t> trials;
  std::vector<double> shares;
  std::map<Frame, Seconds> by_line;
};

void add_if_large(const AvoidableWork& work, const Profile& profile, std::int64_t trial, WorkShares& found) {
  constexpr double kDeviations = 2;
  Seconds seconds = 0;
  for (const auto& [stack, time] : profile.stacks) seconds += work.is_in(stack) ? time : 0;
  const double share = seconds / profile.seconds();
  const double error = std::sqrt(share * std::max(0.0, 1 - share) / static_cast<double>(profile.samples));
  if (share - kDeviations * error < work.least_share) return;
  found.trials.push_back(trial);
  found.shares.push_back(share);
  for (const auto& [stack, time] : profile.stacks) {
    const Frame* line = innermost_users_line(stack);
    if (line != nullptr && work.is_in(stack)) found.by_line[*line] += time;
  }
}

}  // namespace

std::vector<std::string> profile_notes(const std::vector<EpochRange>& steady_epochs,
                                       const ProfileSource& profile_of) {
  constexpr std::int64_t kMinSamples = 40;
  std::array<WorkShares, kAvoidableWork.size()> found;
  for (const EpochRange& range : steady_epochs) {
    // The first epoch has the imports, and the tracing that is needed.
    if (range.last == 1) continue;
    const Profile profile = profile_of(range).profile;
    for (std::size_t i = 0; i < found.size() && profile.samples >= kMinSamples; ++i)
      add_if_large(kAvoidableWork.at(i), profile, range.trial, found.at(i));
  }
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto& [trials, shares, by_line] = found.at(i);
    if (trials.empty()) continue;
    const auto busiest = std::ranges::max_element(by_line, {}, [](const auto& each) { return each.second; });
    notes.push_back(
        fmt::format("{:.0f}% of each {} {} in trial{} {}{}. {}", 100 * median(shares),
                    steady_epochs.front().is_by_step ? "step" : "epoch", kAvoidableWork.at(i).verb,
                    trials.size() > 1 ? "s" : "", format_numbers(trials),
                    busiest == by_line.end() ? "" : ", most of all at " + describe_line(busiest->first),
                    kAvoidableWork.at(i).advice));
  }
  return notes;
}

}  // namespace sweep
