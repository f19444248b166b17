#include "orchestrator/search/ranked_observations.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "orchestrator/search/final_losses.h"
#include "orchestrator/search/rescoring.h"

namespace sweep {
namespace {

constexpr std::size_t kLeaders = 10;

bool is_same_curve(const Observation& a, const Observation& b) {
  return a.milestones.size() > 1 && a.loss == b.loss && a.milestones == b.milestones;
}

}  // namespace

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
  int ties = 0;
  for (std::size_t i = 1; i < ranked_.size() && i < kLeaders; ++i)
    ties += is_same_curve(*ranked_[i - 1], *ranked_[i]) ? 1 : 0;
  return ties;
}

bool RankedObservations::is_beside_tied_leader(const UnitVector& unit_vector) const {
  const auto squared_distance = [&](const Observation* other) {
    double sum = 0;
    for (std::size_t i = 0; i < unit_vector.size(); ++i)
      sum += std::fmax(0, std::pow(unit_vector[i] - other->unit_vector[i], 2));
    return sum;
  };
  const auto nearest =
      static_cast<std::size_t>(std::ranges::min_element(ranked_, {}, squared_distance) - ranked_.begin());
  const auto ties_with = [&](std::size_t rank) {
    return rank < ranked_.size() && is_same_curve(*ranked_[rank], *ranked_[nearest]);
  };
  return nearest < kLeaders && (ties_with(nearest + 1) || (nearest > 0 && ties_with(nearest - 1)));
}

std::optional<Coordinates> RankedObservations::untried_coordinates(UnitVector unit_vector) const {
  std::ranges::replace_if(
      unit_vector, [](double unit_value) { return std::isnan(unit_value); }, 0.5);
  auto coordinates = cube_.coordinates_at(unit_vector);
  return coordinates && !history_.taken.contains(cube_.space().key_of(*coordinates)) ? coordinates
                                                                                     : std::nullopt;
}

}  // namespace sweep
