#include "orchestrator/search/search.h"

#include <algorithm>
#include <set>
#include <utility>

#include "orchestrator/search/milestones.h"
#include "orchestrator/search/observation.h"

namespace sweep {

namespace {

// Returns NaN unless every trial is feasible, and completed or was stopped by the patience rule.
double mean_of_final_values(std::span<const TrialResult> results) {
  double sum = 0;
  for (const TrialResult& result : results)
    sum +=
        result.has_final_value() && result.assessment.is_feasible() && result.assessment.has_all_objectives()
            ? result.objective
            : NAN;
  return sum / static_cast<double>(results.size());
}

template <typename Points>
const RequestedPoint* find_requested(const Points& points, std::int64_t key) {
  const auto found = std::ranges::find(points, key, &RequestedPoint::key);
  return found == points.end() ? nullptr : &*found;
}

}  // namespace

Search::Search(const SweepSpec& spec, const History& history)
    : spec_(spec),
      cube_(spec.space),
      sampler_(make_sampler(spec.method, cube_, spec.seed)),
      tracks_points_(spec.needs_stored_points()),
      every_added_point_(history.added),
      added_points_(every_added_point_.begin(), every_added_point_.end()),
      start_points_(spec.start_points.begin(), spec.start_points.end()),
      next_number_(history.next_number),
      trial_count_(std::ssize(history.trials)),
      planned_trials_(spec.planned_trials(every_added_point_)) {
  // The patience rule lets a poor trial run as long as a good one.
  search_history_.prunes = is_model_based(spec.method) && spec.early_stopping &&
                           spec.early_stopping->rule != EarlyStopping::Rule::kPatience;
  search_history_.max_points = spec.run_cap.value_or(INT64_MAX) / spec.repeats;
  search_history_.objectives = 1 + spec.other_objectives.size();
  search_history_.hints = observe(history.hints, cube_);
  load(history);
  for (auto* points : {&added_points_, &start_points_})
    std::erase_if(*points, [&](const RequestedPoint& each) { return is_tried(each.key); });
}

void Search::load(const History& history) {
  search_history_.taken.reserve(history.trials.size());
  std::vector<RequestedPoint> repeated_points;
  std::set<std::pair<std::int64_t, int>> stored_repeats;
  for (const PastTrial& trial : history.trials) {
    if (!is_tried(trial.key)) {
      RequestedPoint point{.coordinates = trial.coordinates, .key = trial.key};
      if (trial.key < 0) {
        const RequestedPoint* added = find_requested(every_added_point_, trial.key);
        point = added != nullptr ? *added : *find_requested(start_points_, trial.key);
      }
      mark_tried(point, trial.number);
      if (spec_.repeats > 1) repeated_points.push_back(std::move(point));
    }
    if (spec_.repeats > 1) stored_repeats.emplace(trial.key, trial.repeat);
    record_curve(trial.key, trial.repeat, trial.curve, trial.steps);
    has_reached_target_ |=
        spec_.meets_target(mean_of_final_values(record(trial.key, trial.repeat, trial.result)));
  }
  for (const auto& [point, coordinates, key] : repeated_points) {
    for (int repeat = 0; repeat < spec_.repeats; ++repeat) {
      if (stored_repeats.contains({key, repeat})) continue;
      (find_requested(every_added_point_, key) != nullptr ? added_trials_ : queued_trials_)
          .push_back({key, coordinates ? spec_.space.point_at(*coordinates) : point, repeat});
    }
  }
}

bool Search::is_tried(std::int64_t key) const {
  return (key < 0 ? tried_outside_ : search_history_.taken).contains(key);
}

void Search::mark_tried(const RequestedPoint& point, std::int64_t first_trial) {
  (point.coordinates ? search_history_.taken : tried_outside_).insert(point.key);
  if (!tracks_points_) return;
  PointResults& results = points_[point.key];
  results.first_trial = first_trial;
  results.results.resize(static_cast<std::size_t>(spec_.repeats));
  if (!is_model_based(spec_.method)) return;
  auto unit_vector =
      point.coordinates ? cube_.unit_vector_of(*point.coordinates) : cube_.unit_vector_near(point.point);
  if (!unit_vector) return;
  results.observation = search_history_.observations.size();
  search_history_.observations.push_back({std::move(*unit_vector)});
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

bool Search::add(const RequestedPoint& point) {
  if (find_requested(every_added_point_, point.key) != nullptr) return false;
  every_added_point_.push_back(point);
  added_points_.push_back(point);
  planned_trials_ = spec_.planned_trials(every_added_point_);
  return true;
}

bool Search::may_create_trials() const {
  return trial_count_ < planned_trials_.value_or(INT64_MAX) && !has_reached_target_;
}

bool Search::is_over() const {
  if (!added_trials_.empty() || !added_points_.empty()) return false;
  return !may_create_trials() || (is_exhausted_ && queued_trials_.empty() && start_points_.empty());
}

bool Search::needs_sampling_job() const {
  return spec_.method != Method::kGrid && !is_over() && added_trials_.empty() && added_points_.empty() &&
         queued_trials_.empty() && start_points_.empty() && !chosen_;
}

std::function<void()> Search::make_sampling_job() {
  for (const std::int64_t key : std::exchange(changed_points_, {})) {
    const PointResults& point = points_.at(key);
    if (!point.observation) continue;
    Observation& observation = search_history_.observations[*point.observation];
    UnitVector unit_vector = std::move(observation.unit_vector);
    observation = observe(point.results, spec_);
    observation.unit_vector = std::move(unit_vector);
    observation.milestones = point.milestones;
  }
  return [this] { choose_point(); };
}

void Search::choose_point() {
  chosen_ = sampler_->next(search_history_);
  is_exhausted_ = !chosen_;
}

void Search::queue_repeats(const RequestedPoint& point, std::deque<QueuedTrial>& queue) {
  mark_tried(point, next_number_);
  for (int repeat = 0; repeat < spec_.repeats; ++repeat) queue.push_back({point.key, point.point, repeat});
}

void Search::queue_first_untried(std::deque<RequestedPoint>& points, std::deque<QueuedTrial>& queue) {
  for (; queue.empty() && !points.empty(); points.pop_front()) {
    if (!is_tried(points.front().key)) queue_repeats(points.front(), queue);
  }
}

void Search::queue_sampled_point() {
  // An added point may have taken the place of the chosen one.
  if (!chosen_ || is_tried(spec_.space.key_of(*chosen_))) make_sampling_job()();
  if (const auto chosen = std::exchange(chosen_, std::nullopt))
    queue_repeats({spec_.space.point_at(*chosen), chosen, spec_.space.key_of(*chosen)}, queued_trials_);
}

std::optional<Trial> Search::next() {
  queue_first_untried(added_points_, added_trials_);
  std::deque<QueuedTrial>& queue = added_trials_.empty() ? queued_trials_ : added_trials_;
  if (is_over()) return std::nullopt;
  queue_first_untried(start_points_, queue);
  if (queue.empty()) queue_sampled_point();
  if (queue.empty()) return std::nullopt;
  Trial trial{next_number_++, queue.front().key, std::move(queue.front().point)};
  trial.repeat = queue.front().repeat;
  trial.seed = trial_seed(spec_.seed, trial.point, trial.repeat);
  queue.pop_front();
  ++trial_count_;
  return trial;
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
