#include "orchestrator/store/hints.h"

#include <algorithm>
#include <tuple>

#include "orchestrator/model/json.h"

namespace sweep {
namespace {

struct EarlierPoint {
  std::string params;
  std::tuple<int, double> rank;  // lower is better
};

std::vector<EarlierPoint> load_ranked_points(const SweepReader& reader) {
  std::vector<EarlierPoint> points;
  reader.database().each_row(
      R"(SELECT params, max(state = 'failed' OR feasible IS 0), avg(objective), max(epochs) FROM trials
         WHERE sweep = ?1 AND current AND state IN ('completed', 'pruned', 'failed') GROUP BY params ORDER BY min(trial))",
      {reader.sweep().name}, [&](const Row& row) {
        EarlierPoint& point = points.emplace_back(EarlierPoint{row.text(0), {2, 0}});
        if (row.integer(1) != 0) return;
        point.rank = row.is_null(2) ? std::tuple(1, -row.real(3))
                                    : std::tuple(0, as_loss(reader.sweep().objective->goal, row.real(2)));
      });
  std::ranges::stable_sort(points, {}, &EarlierPoint::rank);
  return points;
}

}  // namespace

std::vector<Hint> load_hints(const SweepReader& reader) {
  constexpr std::size_t kKeptOfEachKind = 250;
  const std::vector<EarlierPoint> points = load_ranked_points(reader);
  std::vector<Hint> hints;
  for (std::size_t i = 0; i < points.size();
       i += i < kKeptOfEachKind ? 1 : 1 + points.size() / kKeptOfEachKind) {
    // Points that tie share the middle of their places.
    const auto first =
        std::ranges::lower_bound(points, points[i].rank, {}, &EarlierPoint::rank) - points.begin();
    const auto end =
        std::ranges::upper_bound(points, points[i].rank, {}, &EarlierPoint::rank) - points.begin();
    hints.push_back({parse_json(points[i].params).value_or(Value()).fields(),
                     static_cast<double>(first + end) / 2 / static_cast<double>(points.size())});
  }
  return hints;
}

}  // namespace sweep
