#pragma once

#include "orchestrator/search/sampler.h"

namespace sweep {

// The evidence, arranged for a model to learn from.
class RankedObservations {
 public:
  RankedObservations(const Cube& cube, const SearchHistory& evidence);

  const Cube& cube() const { return cube_; }

  // Best first: scored points, then pruned ones by how long they lasted, then failed ones. Of very many, the
  // best and an even selection of the others.
  const std::vector<const Observation*>& ranked() const { return ranked_; }
  const std::vector<const Observation*>& running() const { return running_; }

  // Whether any result is better than another.
  bool has_contrast() const;

  // The place at `units`, if it is allowed and not taken. NaN stands for absent parameters only.
  std::optional<Coordinates> fresh_place(UnitVector units) const;

 private:
  const Cube& cube_;
  const SearchHistory& evidence_;
  std::vector<const Observation*> ranked_;
  std::vector<const Observation*> running_;
};

// Keeps the first half of `most` items, and an even selection of the rest.
void thin_out(std::vector<const Observation*>& ranked, std::size_t most);

bool ranks_before(const Observation* a, const Observation* b);

}  // namespace sweep
