#include "orchestrator/analysis/finding.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

struct CauseInfo {
  Cause cause;
  std::string_view name;
  bool is_external;
  std::string_view advice;
};

constexpr std::array<CauseInfo, 15> kCauses = {{
    {Cause::kMemoryGrowth, "memory_growth", false,
     "Something accumulates inside the trial. Look for operations added to a graph in the loop, tensors "
     "kept with their gradients, or a list that only grows."},
    {Cause::kCpuContention, "cpu_contention", true,
     "Stop the other work or leave it some CPUs, and do not rank this trial by its time."},
    {Cause::kOversubscription, "oversubscription", true,
     "Lower 'jobs' or 'threads', or the script's own threads and loader workers, until together they fit the "
     "CPUs."},
    {Cause::kCpuQuota, "cpu_quota", true,
     "Raise the container's CPU limit, or keep 'jobs' times 'threads' within it."},
    {Cause::kSwap, "swap", true,
     "Lower 'jobs', free some memory, or set 'memory' so that one trial cannot push the others out."},
    {Cause::kDiskIo, "disk_io", false,
     "Keep the data in memory or on a faster disk, and write checkpoints less often."},
    {Cause::kWaiting, "waiting", false,
     "Look for a sleep, a lock, or a call over the network: a logger, a download, data on a remote disk."},
    {Cause::kMoreWork, "more_work", false,
     "Look for what the script does differently there: more data, longer inputs, more layers trained, or "
     "denormal numbers. On a virtual machine a slower host looks the same."},
    {Cause::kThermal, "thermal", true, "Improve the cooling, or lower 'jobs'."},
    {Cause::kPowerSaving, "power_saving", true, "Plug the machine in, and choose a performance profile."},
    {Cause::kGpuContention, "gpu_contention", true,
     "Stop the other process, or choose a free GPU with CUDA_VISIBLE_DEVICES."},
    {Cause::kGpuThrottle, "gpu_throttle", true,
     "Check the GPU's cooling, its power supply and its power limit: nvidia-smi -q -d PERFORMANCE"},
    {Cause::kGpuUnused, "gpu_unused", false,
     "Look in its log for a CUDA library that failed to load, and check that the model is moved to the GPU."},
    {Cause::kWarmUp, "warm_up", false,
     "Graphs are built and caches filled in the first epoch. Where models share one process, it grows with "
     "each of them; a fresh process for each model avoids that."},
    {Cause::kUnexplained, "unexplained", false, ""},
}};
static_assert(std::ranges::is_sorted(kCauses, {}, &CauseInfo::cause));

const CauseInfo& info_of(Cause cause) {
  return kCauses.at(static_cast<std::size_t>(cause));
}

std::string_view describe_baseline(Baseline compared_with) {
  switch (compared_with) {
    case Baseline::kComparableTrials:
      return " than earlier trials of the same work";
    case Baseline::kAdjustedTrials:
      return " than earlier trials, allowing for their parameters";
    case Baseline::kEstimate:
      return " than without interference";
    case Baseline::kBaselineLog:
      return " than the baseline";
    case Baseline::kOwnEpochs:
      break;
  }
  return "";
}

std::string describe_slowdown(const Finding& finding) {
  const std::string subject = finding.trial ? fmt::format("Trial {}", *finding.trial) : "The run";
  const std::string slower =
      fmt::format("{}{} slower{}", finding.compared_with == Baseline::kEstimate ? "about " : "",
                  format_ratio(finding.ratio()), describe_baseline(finding.compared_with));
  if (finding.kind == FindingKind::kAcrossTrials)
    return fmt::format("Trials {} are {}", format_numbers(finding.trials()), slower);
  if (finding.kind == FindingKind::kFirstEpoch) {
    return fmt::format("{}'s first epoch is {}{}", subject, slower,
                       finding.compared_with == Baseline::kOwnEpochs ? " than the rest" : "");
  }
  if (finding.kind == FindingKind::kRamp) {
    return fmt::format("{} slows steadily from epoch {}, to {} by epoch {}", subject, finding.epoch,
                       format_ratio(finding.ratio()), finding.last_epoch);
  }
  if (finding.has_ended && finding.epoch == finding.last_epoch)
    return fmt::format("{} was {} in epoch {}", subject, slower, finding.epoch);
  if (finding.has_ended)
    return fmt::format("{} was {} in epochs {} to {}", subject, slower, finding.epoch, finding.last_epoch);
  if (finding.kind == FindingKind::kStep)
    return fmt::format("{} is {} from epoch {}", subject, slower, finding.epoch);
  return fmt::format("{} is {}, from its start", subject, slower);
}

}  // namespace

std::string_view name_of(FindingKind kind) {
  constexpr std::array kNames = {"step", "ramp", "first_epoch", "across_trials", "from_start"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Cause cause) {
  return info_of(cause).name;
}

bool is_external(Cause cause) {
  return info_of(cause).is_external;
}

std::vector<std::int64_t> Finding::trials() const {
  std::vector<std::int64_t> all = later_trials;
  if (trial) all.insert(all.begin(), *trial);
  return all;
}

std::string Finding::headline() const {
  if (normal == slow) {
    return fmt::format("{} {} ran without a GPU; there is no trial on one to compare with.",
                       later_trials.empty() ? "Trial" : "Trials", format_numbers(trials()));
  }
  const std::string text =
      fmt::format("{} ({} against {}{}).", describe_slowdown(*this), format_duration(slow),
                  format_duration(normal), kind == FindingKind::kFirstEpoch ? "" : " an epoch");
  return is_by_step ? reworded_for_steps(text) : text;
}

std::string describe_line(const Frame& line) {
  // A cell's name is no path, and may end in a number.
  const bool is_cell = line.file.starts_with("Cell ") || line.file.find(", cell ") != std::string::npos;
  const std::string place = fmt::format("{}{}{}", line.file, is_cell ? ", line " : ":", line.line);
  return line.function == "<module>" ? place : fmt::format("`{}` ({})", line.function, place);
}

Stack SlowLine::callers() const {
  return {stack.begin(), std::prev(std::find(stack.rbegin(), stack.rend(), line).base())};
}

const Frame* SlowLine::callee() const {
  const auto found = std::find_if(std::find(stack.rbegin(), stack.rend(), line).base(), stack.end(),
                                  [](const Frame& each) { return !each.is_marker(); });
  return found == stack.end() ? nullptr : &*found;
}

std::string SlowLine::describe(bool is_by_step) const {
  std::string text = describe_line(line) + (has_other_lines ? " or another line of that function" : "");
  if (const Frame* call = callee())
    text += fmt::format(", in `{}`", call->library.empty() ? call->function : call->library);
  const Stack above = callers();
  if (has_activity(above, activity::kWorkers)) {
    text += has_activity(above, activity::kLoading) ? ", in the data loader's workers" : ", in a worker";
  } else if (has_activity(stack, activity::kLoading)) {
    text += ", loading data";
  } else if (has_activity(stack, activity::kCompiling)) {
    text += ", tracing or compiling";
  }
  return fmt::format("{}: {}{} to {} {}", text, is_normal_a_bound ? "at most " : "", format_duration(normal),
                     format_duration(slow), is_by_step ? "a step" : "an epoch");
}

std::string Finding::describe_where() const {
  if (where.empty()) return "";
  std::string text = "Where: " + where.front().describe(is_by_step) + ".";
  const Stack callers = where.front().callers();
  if (const Frame* caller = innermost_users_line(callers))
    text += fmt::format(" It is reached from {}.", describe_line(*caller));
  if (where.size() > 1) text += fmt::format(" Next: {}.", where[1].describe(is_by_step));
  return text;
}

void Finding::count_in_steps() {
  is_by_step = true;
  explanation.evidence = reworded_for_steps(explanation.evidence);
}

std::string reworded_for_steps(std::string text) {
  for (const auto& [from, to] : {std::pair<std::string_view, std::string_view>{"an epoch", "a step"},
                                 {"An epoch", "A step"},
                                 {"epoch", "step"}}) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos;)
      text.replace(at, from.size(), to);
  }
  return text;
}

std::string Finding::advice() const {
  std::string text =
      explanation.advice.empty() ? std::string(info_of(explanation.cause).advice) : explanation.advice;
  if (kind == FindingKind::kAcrossTrials && !is_external(explanation.cause) &&
      explanation.cause != Cause::kGpuUnused)
    text =
        "Look for a change to the code, or for something that outlives each trial and grows, such as a file, "
        "a cache or a server.";
  if (trial && !is_being_confirmed &&
      (explanation.cause == Cause::kUnexplained || explanation.cause == Cause::kMoreWork)) {
    text += fmt::format("{}`sweep doctor --confirm {}` shows whether the script or the machine is the cause.",
                        text.empty() ? "" : " ", trials().back());
  }
  return text;
}

std::string format_ratio(double ratio) {
  return fmt::format("{:.{}f}\u00D7", ratio, ratio < 9.95 ? 1 : 0);
}

std::string format_numbers(const std::vector<std::int64_t>& ascending) {
  constexpr std::size_t kMaxRanges = 8;
  std::vector<std::string> number_ranges;
  for (std::size_t first = 0, last = 0; first < ascending.size(); first = ++last) {
    if (number_ranges.size() == kMaxRanges)
      return fmt::format("{} and {} more", join(number_ranges, ", "), ascending.size() - first);
    while (last + 1 < ascending.size() && ascending[last + 1] == ascending[last] + 1) ++last;
    number_ranges.push_back(std::to_string(ascending[first]) +
                            (last > first ? "-" + std::to_string(ascending[last]) : ""));
  }
  return join(number_ranges, ", ");
}

}  // namespace sweep
