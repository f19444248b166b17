#pragma once

#include "orchestrator/search/sampler.h"

namespace sweep {

// The search history, sorted for a model to learn from. The cube and the history must outlive it.
class RankedObservations {
 public:
  RankedObservations(const UnitCube& cube, const SearchHistory& history);
  RankedObservations(const RankedObservations&) = delete;

  const UnitCube& cube() const { return cube_; }

  bool prunes() const { return history_.prunes; }
  std::size_t objectives() const { return history_.objectives; }
  const std::vector<Observation>& hints() const { return history_.hints; }

  // The finished points, best first: scored ones, infeasible ones by how far they are from feasible, pruned
  // ones by how long they ran, and failed ones. With several objectives, the scored ones are ranked front by
  // front. With one, the pruned points are scored by `estimate_final_losses`. A very long history is reduced
  // by `subsample`.
  const std::vector<const Observation*>& ranked() const { return ranked_; }
  const std::vector<const Observation*>& running() const { return running_; }

  // Whether any result is better than another.
  bool has_distinct_results() const;
  // How many of the best ten have exactly the curve of the one before. Single values tie by chance, and do
  // not count.
  int tied_leaders() const;
  // Whether the finished point nearest to this one is among such leaders, so that it would probably tie too.
  bool is_beside_tied_leader(const UnitVector& unit_vector) const;

  // Returns nullopt if the point is excluded or already tried. `unit_vector` may have NaN only where a
  // parameter is absent.
  std::optional<Coordinates> untried_coordinates(UnitVector unit_vector) const;

 private:
  const UnitCube& cube_;
  const SearchHistory& history_;
  std::vector<Observation> rescored_;  // a copy of its observations, if any needs another `loss`
  std::vector<const Observation*> ranked_;
  std::vector<const Observation*> running_;
};

// Shrinks `ranked` to `max_size` items: its best `max_size / 2`, and an evenly spaced selection of the rest.
void subsample(std::vector<const Observation*>& ranked, std::size_t max_size);

// Whether `a` is strictly better than `b`, in the order of `RankedObservations::ranked`.
bool ranks_before(const Observation* a, const Observation* b);

}  // namespace sweep
