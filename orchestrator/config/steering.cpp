#include "orchestrator/config/steering.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/given_values.h"
#include "orchestrator/config/scalars.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxStartPoints = 1000;
constexpr std::size_t kMaxEarlierSweeps = 20;

RequestedPoint read_start_point(const Node& entry, const SweepSpec& spec, Diagnostics& diagnostics) {
  if (entry.kind != Node::Kind::kMap || entry.children.empty())
    diagnostics.fail(entry.where, "'start_with' is a list of maps, as in [{lr: 0.001, units: 64}]");
  GivenValues given;
  for (const Node& child : entry.children) {
    const std::string problem = add_given_value(child.key, child.value(), spec.space, given);
    if (!problem.empty()) diagnostics.fail(child.key_where, problem);
  }
  auto point = complete_point(spec.space, given.values, {}, spec.seed);
  if (!point)
    diagnostics.fail(entry.where, "'when' or 'exclude' rules out this point; change it, or the rule");
  if (!given.outside.empty())
    diagnostics.warn(entry.where, join(given.outside, " ") + " is outside the space; the point runs anyway");
  return std::move(*point);
}

void read_start_points(const Node& list, SweepSpec& spec, Diagnostics& diagnostics) {
  const bool is_list = list.kind == Node::Kind::kList;
  if (is_list && list.children.size() > kMaxStartPoints)
    fail_expecting(list, fmt::format("a list of at most {}", kMaxStartPoints), diagnostics);
  for (const Node& entry : is_list ? list.children : std::vector{list}) {
    RequestedPoint point = read_start_point(entry, spec, diagnostics);
    if (std::ranges::count(spec.start_points, point.key, &RequestedPoint::key) > 0) {
      diagnostics.warn(entry.where, "this repeats an earlier point, and runs once");
    } else {
      spec.start_points.push_back(std::move(point));
    }
  }
  if (std::ssize(spec.start_points) * spec.repeats > spec.run_cap.value_or(INT64_MAX))
    diagnostics.warn(list.key_where,
                     "'run_cap' counts these points too, and leaves no room for all of them; raise it");
}

void read_earlier_sweeps(const Node& list, SweepSpec& spec, Diagnostics& diagnostics) {
  if (list.children.size() > kMaxEarlierSweeps)
    fail_expecting(list, fmt::format("a list of at most {}", kMaxEarlierSweeps), diagnostics);
  for (Node entry : list.kind == Node::Kind::kList ? list.children : std::vector{list}) {
    entry.key = list.key;
    const std::string name = read_text(entry, diagnostics);
    if (std::ranges::count(spec.learn_from, name) == 0) spec.learn_from.push_back(name);
  }
  if (is_model_based(spec.method) || spec.learn_from.empty()) return;
  diagnostics.warn(list.key_where,
                   fmt::format("'{}' learns nothing, so 'learn_from' is ignored; set 'method: bayes'",
                               name_of(spec.method)));
  spec.learn_from.clear();
}

}  // namespace

void read_steering(const Node& root, SweepSpec& spec, Diagnostics& diagnostics) {
  if (const Node* node = root.find_non_null("start_with")) read_start_points(*node, spec, diagnostics);
  if (const Node* node = root.find_non_null("learn_from")) read_earlier_sweeps(*node, spec, diagnostics);
  if (const Node* node = root.find_non_null("time_budget")) {
    spec.time_budget = read_duration(*node, diagnostics);
    if (spec.time_budget == 0) fail_expecting(*node, "above 0; leave it out for no limit", diagnostics);
  }
}

}  // namespace sweep
