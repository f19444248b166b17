#pragma once

#include <optional>

#include "orchestrator/model/events.h"

namespace sweep {

// The steps of one metric in one attempt.
struct StepSeries {
  std::optional<MetricSource> source;  // nullopt until it has a step
  std::int64_t first = 0;              // as given, since the count last started over
  std::int64_t latest = 0;             // as given
  std::int64_t offset = 0;             // what is added to the given steps
  std::int64_t epoch = 0;              // of its latest figure
  std::size_t run = 0;                 // likewise; see `ParsedLine::run`

  // Whether this figure would be the first of a new count, as in a second fit, or in an epoch that counts its
  // own steps. A file that goes back is rewriting its rows, unless it has reached a later epoch.
  bool starts_over(std::int64_t step, MetricSource from, std::int64_t in_epoch, std::size_t in_run) const {
    if (source == from && in_run != run) return step <= latest;
    return source == from && step < latest && step <= first &&
           (from != MetricSource::kFile || in_epoch > epoch);
  }
};

// Turns the figures that come with a step into reports, and divides the steps into windows that can be timed.
class StepTracker {
 public:
  // `figure.step` is as the trial gave it. A count that starts over is continued, so that nothing is lost.
  // `delay` is how late `figure.seconds` may be. `series` must stay at one address.
  void add(StepFigure figure, StepSeries& series, std::size_t run, Seconds delay);

  // They return what is new since the last call.
  std::optional<StepReport> take_report();
  std::vector<StepWindow> take_windows() { return std::exchange(windows_, {}); }

 private:
  void time_steps(const StepFigure& figure, Seconds delay);

  StepReport report_{.is_first = true};
  std::vector<StepWindow> windows_;
  const StepSeries* timed_series_ = nullptr;  // the first one whose step rose
  std::optional<UsageReport> last_window_;
  Seconds timing_began_ = 0;
};

}  // namespace sweep
