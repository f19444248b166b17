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

  // The finished points, best first: scored ones, then pruned ones by how long they ran, then failed ones. If
  // the sweep prunes, its pruned points are scored by `estimate_final_losses`. A very long history is reduced
  // by `subsample`.
  const std::vector<const Observation*>& ranked() const { return ranked_; }
  const std::vector<const Observation*>& running() const { return running_; }

  // Whether any result is better than another.
  bool has_distinct_results() const;
  // How many of the best ten have exactly the curve of the one before. Single values tie by chance, and do
  // not count.
  int tied_leaders() const;

  // Returns nullopt if the point is excluded or already tried. `unit_vector` may have NaN only where a
  // parameter is absent.
  std::optional<Coordinates> untried_coordinates(UnitVector unit_vector) const;

 private:
  const UnitCube& cube_;
  const SearchHistory& history_;
  std::vector<Observation> estimated_;  // a copy of its observations, if the sweep prunes
  std::vector<const Observation*> ranked_;
  std::vector<const Observation*> running_;
};

// Shrinks `ranked` to `max_size` items: its best `max_size / 2`, and an evenly spaced selection of the rest.
void subsample(std::vector<const Observation*>& ranked, std::size_t max_size);

// Whether `a` is strictly better than `b`, in the order of `RankedObservations::ranked`.
bool ranks_before(const Observation* a, const Observation* b);

}  // namespace sweep
