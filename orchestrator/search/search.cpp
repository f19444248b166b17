#include "orchestrator/search/search.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "orchestrator/search/milestones.h"

namespace sweep {

namespace {

// Returns NaN unless every trial completed or was stopped by the patience rule.
double mean_of_final_values(std::span<const TrialResult> results) {
  double sum = 0;
  for (const TrialResult& result : results) sum += result.has_final_value() ? result.objective : NAN;
  return sum / static_cast<double>(results.size());
}

}  // namespace

Search::Search(const SweepSpec& spec, const History& history)
    : spec_(spec),
      cube_(spec.space),
      sampler_(make_sampler(spec.method, cube_, spec.seed)),
      tracks_points_(spec.needs_stored_points()),
      next_number_(history.next_number),
      trials_left_(spec.planned_trials().value_or(INT64_MAX) - std::ssize(history.trials)) {
  // The patience rule lets a poor trial run as long as a good one.
  search_history_.prunes = is_model_based(spec.method) && spec.early_stopping &&
                           spec.early_stopping->rule != EarlyStopping::Rule::kPatience;
  search_history_.max_points = spec.run_cap.value_or(INT64_MAX) / spec.repeats;
  search_history_.taken.reserve(history.trials.size());
  std::vector<const PastTrial*> first_trials;
  std::set<std::pair<std::int64_t, int>> stored_repeats;
  for (const PastTrial& trial : history.trials) {
    if (!search_history_.taken.contains(trial.key)) {
      add_point(trial.coordinates, trial.key, trial.number);
      first_trials.push_back(&trial);
    }
    if (spec.repeats > 1) stored_repeats.emplace(trial.key, trial.repeat);
    record_curve(trial.key, trial.repeat, trial.curve, trial.steps);
    has_reached_target_ |=
        spec.meets_target(mean_of_final_values(record(trial.key, trial.repeat, trial.result)));
  }
  if (spec.repeats == 1) return;
  for (const PastTrial* first : first_trials) {
    for (int repeat = 0; repeat < spec.repeats; ++repeat) {
      if (!stored_repeats.contains({first->key, repeat})) queued_.push_back({first->coordinates, repeat});
    }
  }
}

void Search::add_point(const Coordinates& coordinates, std::int64_t key, std::int64_t first_trial) {
  search_history_.taken.insert(key);
  if (tracks_points_)
    points_[key] = {first_trial, search_history_.observations.size(),
                    std::vector<TrialResult>(static_cast<std::size_t>(spec_.repeats))};
  if (is_model_based(spec_.method))
    search_history_.observations.push_back({cube_.unit_vector_of(coordinates)});
}

// Returns the results of all the point's repeats.
std::span<const TrialResult> Search::record(std::int64_t key, int repeat, const TrialResult& result) {
  if (!tracks_points_) return {&result, 1};
  std::vector<TrialResult>& results = points_.at(key).results;
  results[static_cast<std::size_t>(repeat)] = result;
  changed_points_.push_back(key);
  return results;
}

// Steps show more than epochs do, and a trial that is pruned within its first epoch has nothing else.
void Search::record_curve(std::int64_t key, int repeat, const Curve& epochs, const Curve& steps) {
  if (!search_history_.prunes || repeat != 0) return;
  const bool counts_epochs = steps.empty() || spec_.early_stopping->unit == EarlyStopping::Unit::kEpoch;
  points_.at(key).milestones = losses_at_milestones(counts_epochs ? epochs : steps, spec_.objective->goal);
}

bool Search::is_over() const {
  return trials_left_ <= 0 || has_reached_target_ || (is_exhausted_ && queued_.empty());
}

bool Search::needs_sampling_job() const {
  return spec_.method != Method::kGrid && !is_over() && queued_.empty() && !chosen_;
}

std::function<void()> Search::make_sampling_job() {
  for (const std::int64_t key : std::exchange(changed_points_, {})) {
    if (is_model_based(spec_.method)) update_observation(points_.at(key));
  }
  return [this] { choose_point(); };
}

void Search::choose_point() {
  chosen_ = sampler_->next(search_history_);
  is_exhausted_ = !chosen_;
}

std::optional<Trial> Search::next() {
  if (is_over()) return std::nullopt;
  if (queued_.empty()) {
    if (!chosen_) make_sampling_job()();
    if (!chosen_) return std::nullopt;
    add_point(*chosen_, spec_.space.key_of(*chosen_), next_number_);
    for (int repeat = 0; repeat < spec_.repeats; ++repeat) queued_.push_back({*chosen_, repeat});
    chosen_.reset();
  }
  const QueuedTrial queued = std::move(queued_.front());
  queued_.pop_front();
  --trials_left_;
  Trial trial{next_number_++, spec_.space.key_of(queued.coordinates),
              spec_.space.point_at(queued.coordinates)};
  trial.repeat = queued.repeat;
  trial.seed = trial_seed(spec_.seed, trial.point, trial.repeat);
  return trial;
}

// A point's outcome is the most common one among its finished repeats. A tie goes to the worse outcome.
void Search::update_observation(const PointResults& point) {
  using Outcome = Observation::Outcome;
  const auto outcome_of = [](const TrialResult& result) {
    if (result.state == State::kFailed) return Outcome::kFailed;
    if (result.state != State::kCompleted && result.state != State::kPruned) return Outcome::kRunning;
    if (!std::isfinite(result.objective)) return Outcome::kFailed;
    return result.has_final_value() ? Outcome::kScored : Outcome::kPruned;
  };
  Observation& observation = search_history_.observations[point.observation];
  observation = {.unit_vector = std::move(observation.unit_vector), .milestones = point.milestones};
  std::ptrdiff_t votes = 1;
  for (const Outcome outcome : {Outcome::kScored, Outcome::kPruned, Outcome::kFailed}) {
    const auto count = std::ranges::count(point.results, outcome, outcome_of);
    if (count >= votes) std::tie(votes, observation.outcome) = std::pair(count, outcome);
  }
  if (observation.outcome != Outcome::kScored && observation.outcome != Outcome::kPruned) return;
  for (const TrialResult& result : point.results) {
    if (outcome_of(result) != observation.outcome) continue;
    const double loss = as_loss(spec_.objective->goal, result.objective);
    if (observation.outcome == Outcome::kScored) {
      observation.loss += loss / static_cast<double>(votes);
    } else if (result.epochs > observation.epochs) {
      std::tie(observation.epochs, observation.loss) = std::pair(result.epochs, loss);
    }
  }
}

std::optional<PointScore> Search::tell(const Trial& trial, const TrialResult& result) {
  const std::span<const TrialResult> results = record(trial.key, trial.repeat, result);
  record_curve(trial.key, trial.repeat, trial.objective_curve, trial.objective_steps);
  const double mean = mean_of_final_values(results);
  has_reached_target_ |= spec_.meets_target(mean);
  if (std::isnan(mean) || std::ranges::any_of(results, &TrialResult::has_plateaued)) return std::nullopt;
  return PointScore{tracks_points_ ? points_.at(trial.key).first_trial : trial.number, mean, trial.point};
}

}  // namespace sweep
