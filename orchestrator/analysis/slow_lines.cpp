#include "orchestrator/analysis/slow_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

// The variance of a line's time in an epoch, if each sample found it by chance. With few samples, its share
// is taken to be nearer to a half than it was.
double sampling_variance(const EpochsProfile& epochs, Seconds line_seconds) {
  const auto samples = static_cast<double>(epochs.profile.samples);
  const Seconds whole = epochs.per_epoch(epochs.profile.seconds());
  const double share = (samples * line_seconds / whole + 0.5) / (samples + 1);
  return whole * whole * share * std::max(0.0, 1 - share) / samples;
}

Seconds waiting_time(const EpochsProfile& epochs) {
  Seconds total = 0;
  for (const auto& [stack, seconds] : epochs.profile.stacks) total += is_waiting(stack) ? seconds : 0;
  return epochs.per_epoch(total);
}

// Idle threads that spin, as OpenMP's do, can hide a wait from the sensors.
void explain_by_waiting(Finding& finding, const EpochsProfile& normal, const EpochsProfile& slow) {
  constexpr double kMinShareOfLoss = 0.6;
  if (normal.profile.seconds() == 0) return;
  const Seconds before = waiting_time(normal);
  const Seconds after = waiting_time(slow);
  if (finding.explanation.cause != Cause::kUnexplained ||
      after - before < kMinShareOfLoss * (finding.slow - finding.normal))
    return;
  finding.explanation = {
      Cause::kWaiting,
      fmt::format("Its wait for other threads or processes went from {} to {} {}.", format_duration(before),
                  format_duration(after), finding.is_by_step ? "a step" : "an epoch")};
}

const char* advice_on(Accumulation::Kind kind) {
  using enum Accumulation::Kind;
  return kind == kRetracings
             ? "Make each tf.function once, outside the loop, and pass it tensors of one shape, not "
               "Python values."
         : kind == kOperations
             ? "Make each operation once, before the loop. After `graph.finalize()`, a line that adds "
               "one raises an error."
         : kind == kHistory ? "Keep `loss.item()` or `tensor.detach()`, not the tensor with its graph."
                            : "";
}

bool is_in_tensorflow(const SlowLine& line) {
  return std::ranges::count(line.stack, "tensorflow", &Frame::library) > 0;
}

// A container counts only if memory grew too, since healthy runs have lists that grow.
void add_accumulations(Finding& finding, const Profile& normal, const Profile& slow) {
  Explanation& explanation = finding.explanation;
  const bool has_memory_grown = explanation.cause == Cause::kMemoryGrowth;
  if (!has_memory_grown && explanation.cause != Cause::kMoreWork && explanation.cause != Cause::kUnexplained)
    return;
  std::vector<std::string> parts;
  for (const auto& [kind, what, first, latest] : slow.accumulations) {
    const auto before = std::ranges::find(normal.accumulations, what, &Accumulation::what);
    const std::int64_t growth = latest - (before == normal.accumulations.end() ? first : before->latest);
    if (growth <= 0 || (kind == Accumulation::Kind::kItems && !has_memory_grown)) continue;
    // Every trace is kept, but costs the same as the last, so the sensors see only more work.
    if (kind == Accumulation::Kind::kRetracings && !has_memory_grown && !finding.where.empty() &&
        is_in_tensorflow(finding.where.front()))
      explanation = {Cause::kMemoryGrowth,
                     "TensorFlow traces functions again and again, and keeps every trace."};
    if (parts.empty()) explanation.advice = advice_on(kind);
    parts.push_back(fmt::format("{} more {}", format_count(growth), what));
  }
  if (!parts.empty()) explanation.evidence += fmt::format(" What piled up: {}.", join(parts, "; "));
}

// Time that one line of a function gains and another loses has only moved, as when an edit renumbers the
// lines. So the gains that such losses could explain are merged with them into one entry.
void merge_moved_time(std::vector<SlowLine>& lines) {
  const auto function_of = [](const SlowLine& each) { return std::pair(each.line.file, each.line.function); };
  std::map<std::pair<std::string, std::string>, Seconds> losses;
  for (const SlowLine& line : lines) losses[function_of(line)] += std::max(0.0, line.normal - line.slow);
  std::map<std::pair<std::string, std::string>, std::size_t> merged_at;
  std::vector<SlowLine> kept;
  for (SlowLine& line : lines) {
    const bool is_certain = line.slow - line.normal > 1.5 * losses[function_of(line)];
    if (is_certain || merged_at.try_emplace(function_of(line), kept.size()).second) {
      kept.push_back(std::move(line));
      continue;
    }
    SlowLine& merged = kept[merged_at[function_of(line)]];
    merged.normal += line.normal;
    merged.slow += line.slow;
    merged.has_other_lines = true;
  }
  lines = std::move(kept);
}

void sort_by_growth(std::vector<SlowLine>& lines) {
  std::ranges::stable_sort(lines, {}, [](const SlowLine& each) { return each.normal - each.slow; });
}

void advise_by_line(const SlowLine& line, Explanation& explanation) {
  const Frame* callee = line.callee();
  if (callee != nullptr && (callee->library == "bdb" || callee->library == "pdb")) {
    explanation.advice = "It was paused in the debugger, so do not go by its time.";
  } else if (has_activity(line.callers(), activity::kLoading) && explanation.cause == Cause::kWaiting) {
    explanation.advice =
        "Make that part of loading faster, prepare the data once, or give the loader more workers.";
  }
}

}  // namespace

std::vector<SlowLine> compare_lines(const EpochsProfile& normal, const EpochsProfile& slow) {
  std::map<Stack, std::pair<Seconds, Seconds>> times;
  for (const auto& [stack, seconds] : normal.profile.stacks) times[stack].first = normal.per_epoch(seconds);
  for (const auto& [stack, seconds] : slow.profile.stacks) times[stack].second = slow.per_epoch(seconds);

  std::map<Frame, SlowLine> by_line;
  for (const auto& [stack, time] : times) {
    const Frame* frame = innermost_users_line(stack);
    if (frame == nullptr) continue;
    SlowLine& line = by_line.try_emplace(*frame, SlowLine{.line = *frame, .stack = stack}).first->second;
    line.normal += time.first;
    line.slow += time.second;
    const auto& [before, after] = times.at(line.stack);
    if (time.second - time.first > after - before) line.stack = stack;
  }
  std::vector<SlowLine> lines;
  lines.reserve(by_line.size());
  for (auto& [frame, line] : by_line) lines.push_back(std::move(line));
  sort_by_growth(lines);
  merge_moved_time(lines);
  sort_by_growth(lines);
  return lines;
}

void locate_slowdown(Finding& finding, const ProfileSource& profile_of) {
  constexpr std::size_t kMaxLines = 5;
  constexpr double kMinShareOfLoss = 0.1;
  constexpr double kMinDeviations = 2;
  if (is_external(finding.explanation.cause) || finding.normal_epochs.empty() ||
      finding.slow_epochs.empty() || finding.slow <= finding.normal)
    return;
  const EpochsProfile slow = profile_of(finding.slow_epochs);
  if (slow.profile.seconds() == 0) return;
  const EpochsProfile normal = profile_of(finding.normal_epochs);
  for (SlowLine& line : compare_lines(normal, slow)) {
    line.is_normal_a_bound = normal.profile.seconds() == 0;
    if (line.is_normal_a_bound) line.normal = finding.normal;
    const Seconds growth = line.slow - line.normal;
    const Seconds noise = std::sqrt((line.is_normal_a_bound ? 0 : sampling_variance(normal, line.normal)) +
                                    sampling_variance(slow, line.slow));
    // A smaller line must not come first because the largest is uncertain.
    if (growth < std::max(kMinShareOfLoss * (finding.slow - finding.normal), kMinDeviations * noise) ||
        finding.where.size() == kMaxLines)
      break;
    finding.where.push_back(std::move(line));
  }
  explain_by_waiting(finding, normal, slow);
  if (!finding.where.empty()) advise_by_line(finding.where.front(), finding.explanation);
  add_accumulations(finding, normal.profile, slow.profile);
}

}  // namespace sweep
