#pragma once

#include "orchestrator/model/events.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/views/event_stream.h"

namespace sweep {

// How far a run is, counting the trials of earlier runs.
struct Tally {
  std::optional<std::int64_t> total;
  std::int64_t finished = 0;
  std::int64_t failed = 0;
  std::int64_t pruned = 0;
  std::optional<PointScore> best;
};

// Turns a run's progress into the events of `run --events`. Without a stream it does nothing.
class ProgressEvents {
 public:
  // `stream` may be null. It and `tally` must outlive this.
  ProgressEvents(EventStream* stream, const Tally& tally) : stream_(stream), tally_(tally) {}

  bool is_wanted() const { return stream_ != nullptr; }

  void start(const SweepSpec& spec, int jobs);
  void begin_trial(const Trial& trial, bool is_queued);
  void launch(const Trial& trial, const Launch& launch);
  void epoch(const Trial& trial, const EpochReport& report);
  void steps(const Trial& trial, const StepReport& report);
  void end_trial(const Trial& trial, const Exit& exit, const Verdict& verdict,
                 std::optional<Seconds> time_left);
  void best();
  void warning(const std::string& text);

 private:
  Fields with_counts(Fields fields) const;

  EventStream* stream_;
  const Tally& tally_;
};

}  // namespace sweep
