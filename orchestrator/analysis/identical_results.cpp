#include "orchestrator/analysis/identical_results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "orchestrator/analysis/finding.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

constexpr std::size_t kEnoughValues = 10;

bool measures_the_machine(std::string name) {
  static const std::set<std::string_view> kWords = {
      "duration", "elapsed", "eta",     "fps",  "latency", "mem", "memory",     "ms",   "runtime",  "s",
      "sec",      "second",  "seconds", "secs", "speed",   "sps", "throughput", "time", "timestamp"};
  std::ranges::replace_if(
      name, [](char c) { return c == '/' || c == '.' || c == '-' || c == ' '; }, '_');
  name = lowercase(name);
  return std::ranges::any_of(split(name, '_'), [](std::string_view word) { return kWords.contains(word); });
}

bool varies(const std::vector<double>& curve) {
  return std::ranges::any_of(curve,
                             [&](double value) { return std::isfinite(value) && value != curve.front(); });
}

bool has_three_digits(double value) {
  return std::isfinite(value) && parse_real(fmt::format("{:.2g}", value)) != value;
}

std::ptrdiff_t count_varying_curves(const TrialFigures& trial) {
  return std::ranges::count_if(trial.curves, [](const auto& each) { return varies(each.second); });
}

struct Compared {
  const TrialFigures* trial;
  std::string results;              // equal for identical results
  std::vector<std::string> values;  // the identity of each parameter's value
};

// The trials that differ in one parameter alone, in groups of two or more.
std::vector<std::vector<const Compared*>> groups_along(const std::vector<Compared>& trials,
                                                       std::size_t parameter) {
  std::map<std::vector<std::string>, std::vector<const Compared*>> by_others;
  for (const Compared& each : trials) {
    if (each.values[parameter].empty()) continue;
    std::vector<std::string> others = each.values;
    others[parameter] = std::to_string(each.trial->repeat);
    by_others[others].push_back(&each);
  }
  std::vector<std::vector<const Compared*>> groups;
  for (auto& [others, group] : by_others) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

std::optional<std::string> warn_of_parameter(const std::vector<Compared>& trials, std::size_t index,
                                             const VaryingParameter& parameter, bool is_complete) {
  std::set<std::string> values;
  std::set<std::string> results;
  bool changes_something = false;
  bool has_distinctive = false;
  std::optional<std::pair<const TrialFigures*, const TrialFigures*>> twins;
  for (const auto& group : groups_along(trials, index)) {
    std::map<std::string_view, const TrialFigures*> first_with;
    for (const Compared* each : group) {
      values.insert(each->values[index]);
      results.insert(each->results);
      has_distinctive |= is_distinctive(*each->trial);
      const auto [first, is_new] = first_with.emplace(each->results, each->trial);
      // One curve that is the same for two numbers is a plateau.
      const std::ptrdiff_t needed = find_path(each->trial->point, parameter.name)->is_number() ? 2 : 1;
      if (!is_new && !twins && count_varying_curves(*each->trial) >= needed)
        twins = {first->second, each->trial};
    }
    changes_something |= first_with.size() > 1;
  }
  const bool is_covered =
      is_complete || values.size() >= kEnoughValues || std::ssize(values) == parameter.choices;
  if (!changes_something && is_covered && (has_distinctive || results.size() > 1)) {
    return fmt::format(
        "{} has changed nothing{}: trials that differ only in it have identical results. Does the script use "
        "it?",
        in_quotes(parameter.name), is_complete ? "" : " so far");
  }
  if (!twins || (!changes_something && !is_complete)) return std::nullopt;
  const auto value_in = [&](const TrialFigures* trial) {
    return in_quotes(find_path(trial->point, parameter.name)->argument());
  };
  return fmt::format("Trials {} and {} have identical curves, although {} is {} in one and {} in the other.",
                     twins->first->trial, twins->second->trial, in_quotes(parameter.name),
                     value_in(twins->first), value_in(twins->second));
}

}  // namespace

void keep_comparable_curves(TrialFigures& trial) {
  std::erase_if(trial.curves, [&](const auto& curve) {
    return curve.second.empty() || curve.first == "step" || measures_the_machine(curve.first) ||
           find_path(trial.point, curve.first) != nullptr;
  });
}

bool is_distinctive(const TrialFigures& trial) {
  return std::ranges::any_of(trial.curves, [](const auto& each) {
    return varies(each.second) || has_three_digits(each.second.front());
  });
}

std::vector<RankingWarning> find_identical_results(std::vector<TrialFigures> trials,
                                                   const std::vector<VaryingParameter>& parameters,
                                                   bool is_complete) {
  std::vector<Compared> compared;
  std::set<std::vector<std::string>> points;
  std::set<std::string> results;
  std::vector<std::int64_t> numbers;
  for (TrialFigures& trial : trials) {
    keep_comparable_curves(trial);
    if (!trial.objective && trial.curves.empty()) continue;
    Compared& each = compared.emplace_back(Compared{&trial, fmt::format("{}", trial.objective.value_or(0))});
    for (const auto& [name, curve] : trial.curves)
      each.results += fmt::format(" {} {}", name, fmt::join(curve, ","));
    for (const VaryingParameter& parameter : parameters) {
      const Value* value = find_path(trial.point, parameter.name);
      each.values.push_back(value == nullptr ? "" : value->identity());
    }
    points.insert(each.values);
    results.insert(each.results);
    numbers.push_back(trial.trial);
  }
  if (results.size() == 1 && points.size() >= (is_complete ? 2 : kEnoughValues) &&
      is_distinctive(*compared.front().trial)) {
    return {
        {"all",
         fmt::format("Trials {} have identical results at different points, so the parameters do not seem to "
                     "reach the script. `sweep check FILE` shows what it gets.",
                     format_numbers(numbers))}};
  }
  std::vector<RankingWarning> warnings;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (auto text = warn_of_parameter(compared, i, parameters[i], is_complete))
      warnings.push_back({"parameter " + parameters[i].name, std::move(*text)});
  }
  return warnings;
}

}  // namespace sweep
