#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "orchestrator/ports/background_runner.h"
#include "orchestrator/search/search.h"

namespace sweep {

// The trials that are ready to start: first those that need another attempt, then new ones from the search.
class TrialQueue {
 public:
  // `on_ready` is called when the sampler has finished in the background, so that `take` is worth calling
  // again.
  TrialQueue(const SweepSpec& spec, const History& history, BackgroundRunner& background,
             std::function<void()> on_ready);

  // Nothing if no trial is left, or if the sampler must first choose a point, which this call then starts.
  // Call it only for a free slot: the sampler then has a CPU to itself, and the latest results.
  std::optional<Trial> take();

  // The trial will be the next one taken.
  void put_back(Trial trial) { waiting_.push_front(std::move(trial)); }

  // Gives the sampler a finished trial's result. Returns the point's score once all its repeats have
  // completed.
  std::optional<PointScore> tell(const Trial& trial, const TrialResult& result) {
    return search_.tell(trial, result);
  }

  bool add(const RequestedPoint& point) { return search_.add(point); }

  bool is_sampling() const { return is_sampling_; }
  // No new trial will be created, though some may still wait for another attempt.
  bool is_search_over() const { return !is_sampling_ && search_.is_over(); }
  bool has_reached_target() const { return search_.has_reached_target(); }

 private:
  BackgroundRunner& background_;
  std::function<void()> on_ready_;
  std::deque<Trial> waiting_;
  Search search_;
  bool is_sampling_ = false;
};

}  // namespace sweep
