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
  const bool is_grid = sweep.method == name_of(Method::kGrid);
  const char* limit = sweep.time_budget ? "'time_budget' or 'run_cap'" : "'run_cap'";
  std::vector<std::string> advice = advise_on_edges(sweep.range_ends, points);
  for (std::string& text : advice)
    text += is_grid || !(sweep.planned || sweep.time_budget)
                ? ", and run the file again."
                : fmt::format(", and run the file again with a higher {}.", limit);
  return advice;
}

std::string describe_infeasible(const SweepReader& reader) {
  const std::int64_t count = reader.count_infeasible();
  if (count == 0) return "";
  const std::vector<std::string>& constraints = reader.sweep().constraints;
  return fmt::format("{} not meet {}{}", count_with_noun(count, "trial") + (count == 1 ? " does" : " do"),
                     constraints.size() == 1 ? in_quotes(constraints.front()) : "all the constraints",
                     reader.sweep().repeats > 1 ? ", which rules out their points' other repeats too" : "");
}

}  // namespace sweep
