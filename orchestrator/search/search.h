#pragma once

#include <deque>
#include <functional>
#include <span>
#include <unordered_map>

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/model/trial.h"
#include "orchestrator/search/sampler.h"

namespace sweep {

// Turns a sampler's points into trials, with an ask-and-tell interface: `next` and `tell`. It adds the
// repeats of each point, and ends at `run_cap`, at the target, or when the space is exhausted. It is used on
// one thread, except for the job that `make_sampling_job` returns.
class Search {
 public:
  // Continues from the trials in `history`. `spec` must outlive the search.
  Search(const SweepSpec& spec, const History& history);

  // Whether `next` will return no more trials.
  bool is_over() const;

  // Whether `next` would have to wait for the sampler. To avoid blocking, run a sampling job first.
  bool needs_sampling_job() const;
  // Returns a job that chooses the next point. It may be slow, and may run on another thread. Until it has
  // finished, `tell` is the only method that may be called.
  std::function<void()> make_sampling_job();

  // Returns the next trial to run, or nullopt if the search is over.
  std::optional<Trial> next();

  // Records the final result of a trial. Returns the point's score once all its repeats have completed.
  std::optional<PointScore> tell(const Trial& trial, const TrialResult& result);

  bool has_reached_target() const { return has_reached_target_; }

 private:
  struct PointResults {
    std::int64_t first_trial = 0;
    std::size_t observation = 0;       // an index into `SearchHistory::observations`
    std::vector<TrialResult> results;  // by repeat
    std::vector<double> milestones;    // of the first repeat
  };
  struct QueuedTrial {
    Coordinates coordinates;
    int repeat = 0;
  };

  void add_point(const Coordinates& coordinates, std::int64_t key, std::int64_t first_trial);
  std::span<const TrialResult> record(std::int64_t key, int repeat, const TrialResult& result);
  void record_curve(std::int64_t key, int repeat, const Curve& epochs, const Curve& steps);
  void choose_point();
  void update_observation(const PointResults& point);

  const SweepSpec& spec_;
  UnitCube cube_;
  std::unique_ptr<Sampler> sampler_;
  bool tracks_points_;  // `points_` is kept only for repeats and model-based methods
  std::unordered_map<std::int64_t, PointResults> points_;  // by key
  std::vector<std::int64_t> changed_points_;  // keys with results that the sampler has not seen yet
  std::deque<QueuedTrial> queued_;            // repeats of chosen points that `next` has yet to return
  std::int64_t next_number_;
  std::int64_t trials_left_;  // until `planned_trials` is reached
  bool has_reached_target_ = false;

  // While a sampling job runs, only that job may touch these.
  SearchHistory search_history_;
  std::optional<Coordinates> chosen_;
  bool is_exhausted_ = false;
};

}  // namespace sweep
