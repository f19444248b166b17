#pragma once

#include "orchestrator/search/sampler.h"

namespace sweep {

// The evidence, arranged for a model to learn from.
class RankedObservations {
 public:
  RankedObservations(const UnitCube& cube, const SearchHistory& history);

  const UnitCube& cube() const { return cube_; }

  // Best first: scored points, then pruned ones by how long they lasted, then failed ones. Of very many, the
  // best and an even selection of the others.
  const std::vector<const Observation*>& ranked() const { return ranked_; }
  const std::vector<const Observation*>& running() const { return running_; }

  // Whether any result is better than another.
  bool has_distinct_results() const;

  // The place at `unit_vector`, if it is allowed and not taken. NaN stands for absent parameters only.
  std::optional<Coordinates> untried_coordinates(UnitVector unit_vector) const;

 private:
  const UnitCube& cube_;
  const SearchHistory& history_;
  std::vector<const Observation*> ranked_;
  std::vector<const Observation*> running_;
};

// Keeps the first half of `max_size` items, and an even selection of the rest.
void subsample(std::vector<const Observation*>& ranked, std::size_t max_size);

bool ranks_before(const Observation* a, const Observation* b);

}  // namespace sweep
