#include "orchestrator/config/metric_reader.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/config/keys.h"
#include "orchestrator/config/scalars.h"

namespace sweep {
namespace {

Goal read_goal(const Node& node, Diagnostics& diagnostics) {
  const std::vector<std::string> goals = {"minimize", "maximize"};
  // W&B treats any sentence here as 'minimize', so let such a file be planned.
  if (node.text.find(' ') != std::string::npos) {
    diagnostics.cannot_run(node.where,
                           fmt::format("'goal' must be minimize or maximize, not {}", in_quotes(node.text)));
    return Goal::kMinimize;
  }
  return read_choice(node, goals, diagnostics) == "maximize" ? Goal::kMaximize : Goal::kMinimize;
}

Objective read_metric(const Node& metric, Diagnostics& diagnostics) {
  if (metric.kind == Node::Kind::kMap) check_keys(metric, metric_keys(), diagnostics);
  const Node* name = metric.kind == Node::Kind::kScalar ? &metric : metric.find("name");
  if (name == nullptr)
    diagnostics.fail(metric.key.empty() ? metric.where : metric.key_where,
                     "'metric' needs a name, as in {name: val_loss, goal: minimize}");
  Objective objective{.name = read_text(*name, diagnostics)};
  if (const Node* goal = metric.find("goal")) {
    objective.goal = read_goal(*goal, diagnostics);
    static const RE2 kAccuracy(R"((?i)(^|[^a-z])(acc|accuracy|auc)$)");
    if (objective.goal == Goal::kMinimize && goal->text == "minimize" &&
        RE2::PartialMatch(objective.name, kAccuracy))
      diagnostics.warn(goal->where, fmt::format("the lowest {} wins; write 'maximize' if that is wrong",
                                                in_quotes(objective.name)));
  } else if (guess_goal(objective.name) == Goal::kMaximize) {
    diagnostics.warn(name->where,
                     fmt::format("the goal is 'minimize' unless given, so the lowest {} wins; add 'goal: "
                                 "maximize' if that is wrong",
                                 in_quotes(objective.name)));
  }
  if (const Node* summary = metric.find("summary")) {
    if (read_choice(*summary, {"last", "best"}, diagnostics) == "best") objective.summary = Summary::kBest;
  }
  if (const Node* folds = metric.find_non_null("folds"))
    objective.averages_folds = read_choice(*folds, {"mean"}, diagnostics) == "mean";
  return objective;
}

Criterion read_other_objective(const Node& entry, const SweepSpec& spec, Diagnostics& diagnostics) {
  const Objective read = read_metric(entry, diagnostics);
  for (const char* key : {"summary", "folds", "target"}) {
    const Node* node = entry.find_non_null(key);
    const bool is_as_first = (key == std::string_view("summary") && read.summary == spec.objective->summary);
    if (node == nullptr || is_as_first) continue;
    diagnostics.fail(node->key_where,
                     fmt::format("only the first objective takes '{}'; the others are read at the epoch "
                                 "that scores it. For a limit on one, use 'constraints'",
                                 key));
  }
  if (std::ranges::count(spec.objectives(), read.name, &Criterion::name) > 0)
    diagnostics.fail(entry.where, in_quotes(read.name) + " is an objective twice; remove one");
  if (spec.objective->averages_folds && !is_measured(read.name))
    diagnostics.warn(
        entry.where,
        fmt::format("only the first objective is averaged over the folds; {} counts by its last value",
                    in_quotes(read.name)));
  return {read.name, read.goal};
}

}  // namespace

void read_objectives(const Node& metric, SweepSpec& spec, Diagnostics& diagnostics) {
  const bool is_list = metric.kind == Node::Kind::kList;
  if (is_list && (metric.children.empty() || metric.children.size() > kMaxObjectives))
    diagnostics.fail(metric.where,
                     fmt::format("'metric' lists 1 to {} objectives; put limits on others in 'constraints'",
                                 kMaxObjectives));
  for (const Node& entry : is_list ? metric.children : std::vector{metric}) {
    if (spec.objective) {
      spec.other_objectives.push_back(read_other_objective(entry, spec, diagnostics));
      continue;
    }
    spec.objective = read_metric(entry, diagnostics);
    if (const Node* target = entry.find_non_null("target"))
      spec.target = read_number(*target, diagnostics).real();
  }
}

}  // namespace sweep
