#include "orchestrator/search/observation.h"

#include <algorithm>
#include <tuple>

namespace sweep {
namespace {

using Outcome = Observation::Outcome;

Outcome outcome_of(const TrialResult& result) {
  if (result.state == State::kFailed) return Outcome::kFailed;
  if (result.state != State::kCompleted && result.state != State::kPruned) return Outcome::kRunning;
  if (!std::isfinite(result.objective) || !result.assessment.has_all_objectives()) return Outcome::kFailed;
  return result.has_final_value() ? Outcome::kScored : Outcome::kPruned;
}

// The losses are means. A point must meet its constraints in every repeat, so the excesses are the largest.
void add_assessment(Observation& observation, const Assessment& assessment, const SweepSpec& spec,
                    double repeats) {
  observation.losses.resize(assessment.objectives.size());
  const std::vector<Criterion> objectives = spec.objectives();
  for (std::size_t i = 0; i < assessment.objectives.size(); ++i)
    observation.losses[i] += as_loss(objectives[i].goal, assessment.objectives[i]) / repeats;
  observation.excesses.resize(assessment.excesses.size(), NAN);
  for (std::size_t i = 0; i < assessment.excesses.size(); ++i)
    observation.excesses[i] = std::fmax(observation.excesses[i], assessment.excesses[i]);
}

}  // namespace

// A point's outcome is the most common one among its finished repeats. A tie goes to the worse outcome.
Observation observe(std::span<const TrialResult> results, const SweepSpec& spec) {
  Observation observation;
  std::ptrdiff_t votes = 1;
  for (const Outcome outcome : {Outcome::kScored, Outcome::kPruned, Outcome::kFailed}) {
    const auto count = std::ranges::count(results, outcome, outcome_of);
    if (count >= votes) std::tie(votes, observation.outcome) = std::pair(count, outcome);
  }
  if (observation.outcome != Outcome::kScored && observation.outcome != Outcome::kPruned) return observation;
  bool is_feasible = true;
  for (const TrialResult& result : results) {
    if (outcome_of(result) != observation.outcome) continue;
    const double loss = as_loss(spec.objective->goal, result.objective);
    if (observation.outcome == Outcome::kScored) {
      observation.loss += loss / static_cast<double>(votes);
      add_assessment(observation, result.assessment, spec, static_cast<double>(votes));
      is_feasible &= result.assessment.is_feasible();
    } else if (result.epochs > observation.epochs) {
      std::tie(observation.epochs, observation.loss) = std::pair(result.epochs, loss);
    }
  }
  if (is_feasible) return observation;
  // If a constraint could not be checked, the point is of no more use than a failed one.
  if (std::ranges::none_of(observation.excesses, [](double excess) { return excess > 0; }))
    return {.outcome = Outcome::kFailed};
  observation.outcome = Outcome::kInfeasible;
  return observation;
}

std::vector<Observation> observe(const std::vector<Hint>& hints, const UnitCube& cube) {
  std::vector<Observation> placed;
  for (const Hint& hint : hints) {
    if (auto unit_vector = cube.unit_vector_near(hint.point))
      placed.push_back({std::move(*unit_vector), Outcome::kScored, hint.standing});
  }
  std::ranges::stable_sort(placed, {}, &Observation::loss);
  return placed;
}

}  // namespace sweep
