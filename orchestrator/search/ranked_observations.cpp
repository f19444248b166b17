#include "orchestrator/search/ranked_observations.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "orchestrator/search/final_losses.h"
#include "orchestrator/search/rescoring.h"

namespace sweep {

bool ranks_before(const Observation* a, const Observation* b) {
  return std::tuple(a->outcome, -a->epochs, a->loss) < std::tuple(b->outcome, -b->epochs, b->loss);
}

void subsample(std::vector<const Observation*>& ranked, std::size_t max_size) {
  if (ranked.size() <= max_size) return;
  const std::size_t kept = max_size / 2;
  for (std::size_t i = 0; kept + i < max_size; ++i)
    ranked[kept + i] = ranked[kept + (i + 1) * (ranked.size() - kept) / (max_size - kept) - 1];
  ranked.resize(max_size);
}

RankedObservations::RankedObservations(const UnitCube& cube, const SearchHistory& history)
    : cube_(cube), history_(history) {
  constexpr std::size_t kMaxRanked = 1000;
  constexpr std::size_t kMaxRunning = 128;
  const auto is_assessed = [](const Observation& each) { return !each.losses.empty(); };
  if (history.prunes || std::ranges::any_of(history.observations, is_assessed)) {
    rescored_ = history.observations;
    score_by_violation(rescored_);
    if (history.objectives > 1) score_by_front(rescored_);
    if (history.objectives == 1 && history.prunes) estimate_final_losses(rescored_);
  }
  for (const Observation& each : rescored_.empty() ? history.observations : rescored_)
    (each.outcome == Observation::Outcome::kRunning ? running_ : ranked_).push_back(&each);
  std::ranges::stable_sort(ranked_, ranks_before);
  subsample(ranked_, kMaxRanked);
  if (running_.size() > kMaxRunning) running_.erase(running_.begin(), running_.end() - kMaxRunning);
}

bool RankedObservations::has_distinct_results() const {
  return !ranked_.empty() && ranks_before(ranked_.front(), ranked_.back());
}

int RankedObservations::tied_leaders() const {
  constexpr std::size_t kLeaders = 10;
  int ties = 0;
  for (std::size_t i = 1; i < std::min(ranked_.size(), kLeaders); ++i) {
    const Observation& before = *ranked_[i - 1];
    if (before.milestones.size() > 1 && ranked_[i]->loss == before.loss &&
        ranked_[i]->milestones == before.milestones)
      ++ties;
  }
  return ties;
}

std::optional<Coordinates> RankedObservations::untried_coordinates(UnitVector unit_vector) const {
  std::ranges::replace_if(
      unit_vector, [](double unit_value) { return std::isnan(unit_value); }, 0.5);
  auto coordinates = cube_.coordinates_at(unit_vector);
  return coordinates && !history_.taken.contains(cube_.space().key_of(*coordinates)) ? coordinates
                                                                                     : std::nullopt;
}

}  // namespace sweep
