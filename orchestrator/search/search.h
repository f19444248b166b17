#pragma once

#include <deque>
#include <functional>
#include <span>
#include <unordered_map>

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/model/trial.h"
#include "orchestrator/search/sampler.h"

namespace sweep {

// Makes trials of a sampler's points: their repeats, up to `run_cap` and until the target is reached.
class Search {
 public:
  // `spec` must outlive it.
  Search(const SweepSpec& spec, const History& history);

  // No more trials will come.
  bool is_over() const;

  // Whether `make_sampling_job` must come before `next`.
  bool needs_sampling_job() const;
  // Returns the job of choosing a point, which may take long, and may run on another thread.
  // Until it is done, only `tell` may be called.
  std::function<void()> make_sampling_job();

  std::optional<Trial> next();

  // A trial has ended for good. Once all repeats of its point have completed, returns the point's standing.
  std::optional<PointScore> tell(const Trial& trial, const TrialResult& result);

  bool has_reached_target() const { return has_reached_target_; }

 private:
  struct PointResults {
    std::int64_t first_trial = 0;
    std::size_t observation = 0;
    std::vector<TrialResult> results;  // by repeat
  };
  struct QueuedTrial {
    Coordinates coordinates;
    int repeat = 0;
  };

  void add_point(const Coordinates& coordinates, std::int64_t key, std::int64_t first_trial);
  std::span<const TrialResult> record(std::int64_t key, int repeat, const TrialResult& result);
  void choose_point();
  void update_observation(const PointResults& point);

  const SweepSpec& spec_;
  UnitCube cube_;
  std::unique_ptr<Sampler> sampler_;
  bool tracks_points_;  // only repeats and models need to
  std::unordered_map<std::int64_t, PointResults> points_;
  std::vector<std::int64_t> changed_points_;
  std::deque<QueuedTrial> queued_;
  std::int64_t next_number_;
  std::int64_t trials_left_;
  bool has_reached_target_ = false;

  // The job's own, while it runs.
  SearchHistory search_history_;
  std::optional<Coordinates> chosen_;
  bool is_exhausted_ = false;
};

}  // namespace sweep
