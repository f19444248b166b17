#include "orchestrator/views/web/flame_data.h"

#include <algorithm>

#include "orchestrator/views/diagnosis.h"
#include "orchestrator/views/profile_comparison.h"

namespace sweep {
namespace {

// [label, normal seconds, slow seconds, whether it is the user's, children]
Value pack_flame_node(const FlameNode& node, Seconds least) {
  std::vector<Value> children;
  for (const FlameNode& child : node.children) {
    if (child.slow >= least) children.push_back(pack_flame_node(child, least));
  }
  return std::vector<Value>{node.label(), rounded_seconds(node.normal), rounded_seconds(node.slow),
                            node.frame.is_users(), std::move(children)};
}

}  // namespace

Fields flame_data(const SweepReader& reader, const std::vector<Finding>& findings) {
  constexpr std::size_t kMaxGraphs = 40;
  constexpr double kLeastShare = 0.002;
  std::vector<const Finding*> worst;
  for (const Finding& finding : findings) {
    if (!finding.normal_epochs.empty()) worst.push_back(&finding);
  }
  std::ranges::stable_sort(worst, std::greater(), &Finding::ratio);
  worst.resize(std::min(worst.size(), kMaxGraphs));
  Fields graphs;
  for (const Finding* finding : worst) {
    const std::string trial = std::to_string(finding->slow_epochs.trial);
    if (find_field(graphs, trial) != nullptr) continue;
    const ProfileComparison comparison = load_comparison(reader, epochs_compared_by(*finding));
    const bool shares_one_reading = comparison.epochs.normal.trial == comparison.epochs.slow.trial &&
                                    comparison.epochs.normal.first == comparison.epochs.slow.first;
    if (!comparison.has_samples() || shares_one_reading) continue;
    const FlameNode root = comparison.flame_graph();
    graphs.push_back({trial, Fields{{"compared", comparison.epochs.describe()},
                                    {"unit", finding->is_by_step ? "step" : "epoch"},
                                    {"root", pack_flame_node(root, kLeastShare * root.slow)}}});
  }
  return graphs;
}

}  // namespace sweep
