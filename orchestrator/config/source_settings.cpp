#include "orchestrator/config/source_settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/scalars.h"

namespace sweep {

std::vector<MetricSource> read_capture(const Node& node, const Diagnostics& diagnostics) {
  const bool is_list = node.kind == Node::Kind::kList;
  // YAML 1.1 writers turn `off` into `false`.
  const bool is_boolean = node.value().kind() == Value::Kind::kBoolean;
  if (!is_list && (node.text == "auto" || (is_boolean && node.value().real() != 0)))
    return SweepSpec().capture;
  if (!is_list && (node.text == "off" || is_boolean)) return {};

  std::vector<std::string> choices;
  if (!is_list) choices = {"auto", "off"};
  for (const MetricSource library : kCapturedLibraries) choices.emplace_back(name_of(library));
  std::vector<MetricSource> libraries;
  for (Node item : is_list ? node.children : std::vector{node}) {
    item.key = node.key;
    if (const auto library = library_named(read_choice(item, choices, diagnostics)))
      libraries.push_back(*library);
  }
  return libraries;
}

bool read_profile(const Node& node, const Diagnostics& diagnostics) {
  if (node.value().kind() == Value::Kind::kBoolean) return node.value().real() != 0;
  return read_choice(node, {"auto", "off"}, diagnostics) == "auto";
}

std::string problem_with_metric_file(const std::string& path, const SweepSpec& spec) {
  if (path.empty()) return "'metric_files' takes paths, as in ['${trial_dir}/metrics.csv']";
  std::vector<std::string> known = {"trial", "trial_dir", "trial_seed", "workdir"};
  bool differs_by_trial = spec.starts_in_trial_folder && !path.starts_with('/') && !path.starts_with("..") &&
                          !path.starts_with("${workdir}") && !path.starts_with("${envvar:");
  std::set<std::string> named_parameters;
  const std::vector<std::string> parameters = spec.space.names();
  for (const std::string& macro : macros_in(path)) {
    if (const auto parameter = parameter_of_macro(macro, parameters)) {
      named_parameters.insert(*parameter);
    } else if (std::ranges::find(known, macro) != known.end()) {
      differs_by_trial |= macro != "workdir";
    } else if (!macro.starts_with("envvar:")) {
      known.insert(known.end(), parameters.begin(), parameters.end());
      return fmt::format("{} is not a parameter, or a macro that a path can use{}",
                         in_quotes("${" + macro + "}"), did_you_mean(macro, known));
    }
  }
  const bool differs_by_point =
      spec.repeats == 1 && std::ranges::all_of(spec.space.parameters(), [&](const Parameter& each) {
        return !each.varies() || named_parameters.contains(each.name);
      });
  if (spec.jobs == 1 || differs_by_trial || differs_by_point) return "";
  return fmt::format(
      "{} is the same for trials that run at once, so their figures would mix. Put ${{trial_dir}} or "
      "${{trial}} in the path, or set 'cwd: trial' or 'jobs: 1'",
      in_quotes(path));
}

}  // namespace sweep
