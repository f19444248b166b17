#pragma once

#include <deque>
#include <functional>
#include <span>
#include <unordered_map>

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/model/trial.h"
#include "orchestrator/search/sampler.h"

namespace sweep {

// Turns points into trials, with an ask-and-tell interface: `next` and `tell`. The points that the user asks
// for come before the sampler's. It adds the repeats of each point, and ends at `run_cap`, at the target, or
// when the space is exhausted. It is used on one thread, except for the job that `make_sampling_job` returns.
class Search {
 public:
  // Continues from the trials in `history`. `spec` must outlive the search.
  Search(const SweepSpec& spec, const History& history);

  // Whether `next` will return no more trials, unless a point is added.
  bool is_over() const;

  // Whether `next` would have to wait for the sampler. To avoid blocking, run a sampling job first.
  bool needs_sampling_job() const;
  // Returns a job that chooses the next point. It may be slow, and may run on another thread. Until it has
  // finished, `tell` and `add` are the only methods that may be called.
  std::function<void()> make_sampling_job();

  // Returns the next trial to run, or nullopt if the search is over.
  std::optional<Trial> next();

  // Records the final result of a trial. Returns the point's score once all its repeats have completed and
  // are feasible.
  std::optional<PointScore> tell(const Trial& trial, const TrialResult& result);

  // The point runs next, even if the search had ended, unless it has been tried. Returns false if it was
  // added before.
  bool add(const RequestedPoint& point);

  bool has_reached_target() const { return has_reached_target_; }

 private:
  struct PointResults {
    std::int64_t first_trial = 0;
    std::optional<std::size_t> observation;  // an index into `SearchHistory::observations`
    std::vector<TrialResult> results;        // by repeat
    std::vector<double> milestones;          // of the first repeat
  };
  struct QueuedTrial {
    std::int64_t key = 0;
    Point point;
    int repeat = 0;
  };

  void load(const History& history);
  bool is_tried(std::int64_t key) const;
  bool may_create_trials() const;
  void mark_tried(const RequestedPoint& point, std::int64_t first_trial);
  void queue_repeats(const RequestedPoint& point, std::deque<QueuedTrial>& queue);
  void queue_first_untried(std::deque<RequestedPoint>& points, std::deque<QueuedTrial>& queue);
  void queue_sampled_point();
  std::span<const TrialResult> record(std::int64_t key, int repeat, const TrialResult& result);
  void record_curve(std::int64_t key, int repeat, const Curve& epochs, const Curve& steps);
  void choose_point();

  const SweepSpec& spec_;
  UnitCube cube_;
  std::unique_ptr<Sampler> sampler_;
  bool tracks_points_;  // `points_` is kept only for repeats and model-based methods
  std::unordered_map<std::int64_t, PointResults> points_;  // by key
  std::unordered_set<std::int64_t> tried_outside_;         // the keys of points outside the space
  std::vector<std::int64_t> changed_points_;  // keys with results that the sampler has not seen yet
  std::vector<RequestedPoint> every_added_point_;

  // What `next` has yet to return, in this order. The first two do not depend on `run_cap` or the target.
  std::deque<QueuedTrial> added_trials_;
  std::deque<RequestedPoint> added_points_;
  std::deque<QueuedTrial> queued_trials_;
  std::deque<RequestedPoint> start_points_;

  std::int64_t next_number_;
  std::int64_t trial_count_;
  std::optional<std::int64_t> planned_trials_;
  bool has_reached_target_ = false;

  // While a sampling job runs, only that job may touch these.
  SearchHistory search_history_;
  std::optional<Coordinates> chosen_;
  bool is_exhausted_ = false;
};

}  // namespace sweep
