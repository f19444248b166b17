#include "orchestrator/config/search_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/constraint_reader.h"
#include "orchestrator/config/early_stopping.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/metric_reader.h"
#include "orchestrator/config/scalars.h"
#include "orchestrator/config/space_reader.h"
#include "orchestrator/config/steering.h"

namespace sweep {
namespace {

constexpr int kMaxRepeats = 1000;

Method read_method(const Node& node, const Diagnostics& diagnostics) {
  const std::string name = read_choice(node, {kMethodNames.begin(), kMethodNames.end()}, diagnostics);
  return static_cast<Method>(std::ranges::find(kMethodNames, name) - kMethodNames.begin());
}

void check_repeats(const Node& node, const SweepSpec& spec, Diagnostics& diagnostics) {
  if (spec.method == Method::kGrid && !spec.planned_trials())
    diagnostics.fail(node.where,
                     "with these repeats the grid exceeds the limit of 2^63 - 1 trials; add a 'run_cap'");
  if (spec.run_cap.value_or(0) % spec.repeats != 0) {
    diagnostics.warn(
        node.where,
        fmt::format(
            "'run_cap' counts trials, so the last point gets fewer than {} repeats; make it a multiple",
            spec.repeats));
  }
  const auto seed = std::ranges::find(spec.space.parameters(), "seed", &Parameter::name);
  if (seed != spec.space.parameters().end() && !has_trial_macros(seed->example()))
    diagnostics.warn(node.where,
                     "a point's repeats all get the same 'seed' parameter; write 'seed: ${trial_seed}'");
}

void warn_if_never_checked(const Node& node, const SweepSpec& spec, Diagnostics& diagnostics) {
  const EarlyStopping& stopping = *spec.early_stopping;
  if (stopping.unit.value_or(EarlyStopping::Unit::kEpoch) != EarlyStopping::Unit::kEpoch) return;
  const std::int64_t first = stopping.bands.empty() ? stopping.first_check : stopping.bands.front();
  for (const Parameter& parameter : spec.space.parameters()) {
    if (is_epoch_count(parameter.name) && !parameter.varies() &&
        parameter.example().integer().value_or(INT64_MAX) <= first) {
      diagnostics.warn(
          node.key_where,
          fmt::format("trials are first checked at epoch {}, but {} ends them by then; lower 'min_iter'",
                      first, in_quotes(parameter.name)));
    }
  }
}

void warn_if_objectives_differ(const Node& node, const SweepSpec& spec, Diagnostics& diagnostics) {
  const std::string first = in_quotes(spec.objective->name);
  if (is_measured(spec.objective->name)) {
    diagnostics.warn(node.key_where, fmt::format("'early_terminate' follows the first objective's curve, and "
                                                 "the {} that `sweep` measures has none; put a metric first",
                                                 first));
  } else if (!spec.other_objectives.empty() && spec.early_stopping->rule != EarlyStopping::Rule::kPatience) {
    diagnostics.warn(node.key_where, fmt::format("trials are pruned by {} alone, so the front may lack those "
                                                 "that are best at the other objectives",
                                                 first));
  }
}

void check_sampling(const Node& method, const SweepSpec& spec, Diagnostics& diagnostics) {
  if (is_model_based(spec.method) && !spec.objective) {
    diagnostics.fail(method.where,
                     fmt::format("'{}' learns from results, so it needs a metric; add 'metric: {{name: "
                                 "val_loss, goal: minimize}}', or use 'method: random'",
                                 method.text));
  }
  const auto size = spec.space.size();
  if (size == 1 && spec.start_points.empty()) {
    diagnostics.warn(method.where,
                     "no parameter varies, so there is one point; 'value' is one constant, even a list, and "
                     "'values' lists choices");
  } else if (!spec.run_cap && !spec.time_budget) {
    diagnostics.warn(
        method.where,
        fmt::format("there is no 'run_cap', so the sweep runs until you stop it{}{}",
                    spec.target ? ", or the target is reached" : "",
                    size ? fmt::format(", or all {} are used up", count_with_noun(*size, "point")) : ""));
  }
}

void check_early_stopping(const Node& node, SweepSpec& spec, Diagnostics& diagnostics) {
  if (!spec.objective) {
    diagnostics.warn(node.key_where,
                     "'early_terminate' stops nothing without a 'metric' to compare; add one");
    return spec.early_stopping.reset();
  }
  if (spec.early_stopping->rule == EarlyStopping::Rule::kPatience && spec.objective->averages_folds) {
    diagnostics.fail(node.key_where,
                     "'patience' would end a trial before its last fold; use 'hyperband' or 'median', or "
                     "stop each fold in the script");
  }
  warn_if_objectives_differ(node, spec, diagnostics);
  warn_if_never_checked(node, spec, diagnostics);
}

}  // namespace

bool read_search(const Node& root, SweepSpec& spec, Diagnostics& diagnostics, ErrorList& errors) {
  bool is_whole = true;
  const auto read = [&](std::string_view key, const std::function<void(const Node&)>& take) {
    const Node* node = root.find_non_null(key);
    if (node != nullptr) is_whole &= errors.attempt([&] { take(*node); });
  };
  read("method", [&](const Node& node) { spec.method = read_method(node, diagnostics); });
  // A misspelt method is probably not the default one.
  const bool is_grid = is_whole && spec.method == Method::kGrid;
  const bool has_space = errors.attempt([&] { spec.space = read_space(root, is_grid, diagnostics); });
  read("metric", [&](const Node& node) { read_objectives(node, spec, diagnostics); });
  read("constraints", [&](const Node& node) { spec.constraints = read_constraints(node, diagnostics); });
  read("run_cap", [&](const Node& node) { spec.run_cap = read_integer(node, 1, INT64_MAX, diagnostics); });
  read("seed", [&](const Node& node) { spec.seed = read_integer(node, 0, INT64_MAX, diagnostics); });
  read("repeats", [&](const Node& node) {
    spec.repeats = static_cast<int>(read_integer(node, 1, kMaxRepeats, diagnostics));
  });
  read("early_terminate",
       [&](const Node& node) { spec.early_stopping = read_early_stopping(node, diagnostics); });
  if (!has_space || !is_whole) return has_space;

  if (spec.repeats > 1) read("repeats", [&](const Node& node) { check_repeats(node, spec, diagnostics); });
  errors.attempt([&] { read_steering(root, spec, diagnostics); });
  if (spec.early_stopping)
    read("early_terminate", [&](const Node& node) { check_early_stopping(node, spec, diagnostics); });
  if (spec.method != Method::kGrid)
    read("method", [&](const Node& node) { check_sampling(node, spec, diagnostics); });
  return true;
}

}  // namespace sweep
