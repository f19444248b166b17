#include "orchestrator/views/profile_comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/analysis/slow_lines.h"
#include "orchestrator/analysis/trial_findings.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/profiles.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/views/diagnosis.h"

namespace sweep {
namespace {

std::string describe_range(const EpochRange& range) {
  const char* unit = range.is_by_step ? "step" : "epoch";
  return range.first == range.last ? fmt::format("{} {}", unit, range.first)
                                   : fmt::format("{}s {}-{}", unit, range.first, range.last);
}

// The first epoch is left out, because it has the start-up.
std::optional<ComparedEpochs> slowest_against_others(const Timeline& timeline) {
  std::vector<const Epoch*> epochs;
  for (const Epoch& epoch : timeline.epochs) {
    if (epoch.seconds > 0 && &epoch != &timeline.epochs.front()) epochs.push_back(&epoch);
  }
  if (epochs.size() < 2) return std::nullopt;
  const auto slowest = std::ranges::max_element(epochs, {}, &Epoch::seconds);
  const EpochSummary slow = summarize_epochs(timeline, {slowest, 1});
  epochs.erase(slowest);
  const EpochSummary normal = summarize_epochs(timeline, epochs);
  return ComparedEpochs{std::nullopt, normal.range, slow.range, normal.seconds, slow.seconds};
}

void add_to_flame_graph(FlameNode& root, const EpochsProfile& epochs, Seconds FlameNode::*side,
                        bool keeps_lines) {
  for (const auto& [stack, seconds] : epochs.profile.stacks) {
    FlameNode* node = &root;
    root.*side += epochs.per_epoch(seconds);
    for (Frame frame : stack) {
      if (!keeps_lines) frame.line = 0;
      auto child = std::ranges::lower_bound(node->children, frame, {}, &FlameNode::frame);
      if (child == node->children.end() || child->frame != frame)
        child = node->children.insert(child, {frame});
      node = &*child;
      node->*side += epochs.per_epoch(seconds);
    }
  }
}

void add_slices(const FlameNode& node, Seconds FlameNode::*side, Seconds start, int lane,
                std::vector<Value>& events) {
  const auto microseconds = [](Seconds time) { return static_cast<std::int64_t>(std::llround(time * 1e6)); };
  if (node.*side <= 0) return;
  events.emplace_back(Fields{{"name", node.label()},
                             {"ph", "X"},
                             {"ts", microseconds(start)},
                             {"dur", microseconds(start + node.*side) - microseconds(start)},
                             {"pid", lane},
                             {"tid", lane}});
  for (const FlameNode& child : node.children) {
    add_slices(child, side, start, lane, events);
    start += child.*side;
  }
}

Fields row_for_people(const Fields& row) {
  const Seconds normal = field(row, "normal_seconds").real();
  const Seconds slow = field(row, "slow_seconds").real();
  Fields shown = {{"name", field(row, "name")},
                  {"normal", format_duration(normal)},
                  {"slow", format_duration(slow)},
                  {"change", (slow < normal - 5e-5 ? "-" : "+") + format_duration(std::abs(slow - normal))}};
  if (find_field(row, "slow_calls") != nullptr) {
    shown.insert(shown.end(),
                 {{"normal_calls", field(row, "normal_calls")}, {"slow_calls", field(row, "slow_calls")}});
  } else {
    const Value& library = field(row, "library");
    shown.insert(
        shown.end(),
        {{"line", fmt::format("{}:{}", field(row, "file").argument(), field(row, "line").argument())},
         {"calls", library.is_null() ? field(row, "call")
                                     : Value(library.argument() + ": " + field(row, "call").argument())}});
  }
  return shown;
}

}  // namespace

std::string ComparedEpochs::describe() const {
  const auto of_trial = [&](const EpochRange& range) {
    return describe_range(range) +
           (normal.trial == slow.trial ? "" : fmt::format(" of trial {}", range.trial));
  };
  return fmt::format("{} against {}", of_trial(slow), of_trial(normal));
}

ComparedEpochs epochs_compared_by(const Finding& finding) {
  return {finding, finding.normal_epochs, finding.slow_epochs, finding.normal, finding.slow};
}

ComparedEpochs choose_compared_epochs(const SweepReader& reader, std::int64_t trial) {
  reader.trial(trial);  // it throws if there is none
  const Timeline timeline = load_timed_timeline(reader, trial);
  std::vector<Finding> findings = findings_by_trial(reader, {trial})[trial];
  std::erase_if(findings, [](const Finding& each) { return each.normal_epochs.empty(); });
  if (!findings.empty()) {
    ComparedEpochs compared = epochs_compared_by(*std::ranges::max_element(findings, {}, &Finding::ratio));
    // A finding of several trials has the epochs of only one.
    if (compared.slow.trial != trial) compared.slow = examine_trial(timeline).steady.range;
    return compared;
  }
  if (const auto compared = slowest_against_others(timeline)) return *compared;
  throw UsageError(
      fmt::format("trial {} has too few timed epochs to compare; it needs two after its first", trial));
}

std::string FlameNode::label() const {
  if (frame.is_users() && frame.line == 0) return fmt::format("{} ({})", frame.function, frame.file);
  if (frame.is_users()) return fmt::format("{} ({}:{})", frame.function, frame.file, frame.line);
  if (frame.function.empty()) return "all";
  return frame.library.empty() || frame.is_marker() ? frame.function : frame.library + ": " + frame.function;
}

ProfileComparison load_comparison(const SweepReader& reader, const ComparedEpochs& epochs) {
  ProfileComparison comparison{epochs, load_profile(reader, epochs.normal),
                               load_profile(reader, epochs.slow)};
  comparison.epochs.normal = comparison.normal.wider_range.value_or(epochs.normal);
  comparison.epochs.slow = comparison.slow.wider_range.value_or(epochs.slow);
  return comparison;
}

FlameNode ProfileComparison::flame_graph() const {
  FlameNode root;
  // Between two trials, an edit may have renumbered the lines.
  const bool keeps_lines = epochs.normal.trial == epochs.slow.trial;
  add_to_flame_graph(root, normal, &FlameNode::normal, keeps_lines);
  add_to_flame_graph(root, slow, &FlameNode::slow, keeps_lines);
  return root;
}

std::vector<Fields> ProfileComparison::rows_by_function() const {
  // Each function is shown with its line that grew most, which comes first.
  std::vector<SlowLine> functions;
  for (const SlowLine& line : compare_lines(normal, slow)) {
    const auto same = std::ranges::find_if(functions, [&](const SlowLine& each) {
      return each.line.function == line.line.function && each.line.file == line.line.file;
    });
    if (same == functions.end()) {
      functions.push_back(line);
    } else {
      same->normal += line.normal;
      same->slow += line.slow;
    }
  }
  std::ranges::stable_sort(functions, {}, [](const SlowLine& each) { return each.normal - each.slow; });
  std::vector<Fields> rows;
  for (const SlowLine& function : functions) rows.push_back(fields_of(function, "name"));
  return rows;
}

void write_profile_rows(const std::vector<Fields>& rows, Format format, std::FILE* out) {
  constexpr std::size_t kMaxShown = 20;
  if (!is_for_people(format)) return write_rows(rows, format, out);
  std::vector<Fields> shown;
  for (std::size_t i = 0; i < std::min(rows.size(), kMaxShown); ++i) shown.push_back(row_for_people(rows[i]));
  write_rows(shown, format, out);
  if (rows.size() > kMaxShown)
    fmt::print(format == Format::kTable ? out : stderr, "And {} more, which --format csv lists.\n",
               rows.size() - kMaxShown);
}

void write_flame_trace(const ProfileComparison& comparison, std::FILE* out) {
  const FlameNode root = comparison.flame_graph();
  std::vector<Value> events;
  for (const int lane : {1, 2}) {
    const std::string name = lane == 1 ? "normal: " + describe_range(comparison.epochs.normal)
                                       : "slow: " + describe_range(comparison.epochs.slow);
    events.emplace_back(Fields{{"name", "process_name"},
                               {"ph", "M"},
                               {"ts", 0},
                               {"pid", lane},
                               {"tid", lane},
                               {"args", Fields{{"name", name}}}});
    add_slices(root, lane == 1 ? &FlameNode::normal : &FlameNode::slow, 0, lane, events);
  }
  fmt::print(out, "{}\n",
             Value(Fields{{"displayTimeUnit", "ms"}, {"traceEvents", std::move(events)}}).json());
}

}  // namespace sweep
