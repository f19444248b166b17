#include "orchestrator/views/search_advice.h"

#include <fmt/format.h>

#include "orchestrator/analysis/edges.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {

std::vector<std::string> edge_advice(const SweepReader& reader) {
  const StoredSweep& sweep = reader.sweep();
  if (!sweep.other_objectives.empty() || sweep.range_ends.empty() || sweep.run.source.is_replication)
    return {};
  std::vector<RankedPoint> points;
  for (PointScore& score : reader.best_points(kPointsForEdges))
    points.push_back({std::move(score.point), score.objective});
  return advise_on_edges(sweep.range_ends, points);
}

std::string describe_infeasible(const SweepReader& reader) {
  const std::int64_t count = reader.count_infeasible();
  if (count == 0) return "";
  const std::vector<std::string>& constraints = reader.sweep().constraints;
  return fmt::format("{} not meet {}", count_with_noun(count, "trial") + (count == 1 ? " does" : " do"),
                     constraints.size() == 1 ? in_quotes(constraints.front()) : "all the constraints");
}

}  // namespace sweep
