#include "orchestrator/search/ranked_observations.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace sweep {

bool ranks_before(const Observation* a, const Observation* b) {
  return std::tuple(a->outcome, -a->epochs, a->loss) < std::tuple(b->outcome, -b->epochs, b->loss);
}

void thin_out(std::vector<const Observation*>& ranked, std::size_t most) {
  if (ranked.size() <= most) return;
  const std::size_t kept = most / 2;
  for (std::size_t i = 0; kept + i < most; ++i)
    ranked[kept + i] = ranked[kept + (i + 1) * (ranked.size() - kept) / (most - kept) - 1];
  ranked.resize(most);
}

RankedObservations::RankedObservations(const Cube& cube, const SearchHistory& evidence)
    : cube_(cube), evidence_(evidence) {
  constexpr std::size_t kMostRanked = 1000;
  constexpr std::size_t kMostRunning = 128;
  for (const Observation& each : evidence.observations)
    (each.outcome == Observation::Outcome::kRunning ? running_ : ranked_).push_back(&each);
  std::ranges::stable_sort(ranked_, ranks_before);
  thin_out(ranked_, kMostRanked);
  if (running_.size() > kMostRunning) running_.erase(running_.begin(), running_.end() - kMostRunning);
}

bool RankedObservations::has_contrast() const {
  return !ranked_.empty() && ranks_before(ranked_.front(), ranked_.back());
}

std::optional<Coordinates> RankedObservations::fresh_place(UnitVector units) const {
  std::ranges::replace_if(
      units, [](double unit) { return std::isnan(unit); }, 0.5);
  auto place = cube_.coordinates_at(units);
  return place && !evidence_.taken.contains(cube_.space().key_of(*place)) ? place : std::nullopt;
}

}  // namespace sweep
