#include "orchestrator/ingest/step_tracker.h"

#include <algorithm>
#include <utility>

#include "orchestrator/model/timeline.h"

namespace sweep {

void StepTracker::add(StepFigure figure, StepSeries& series, std::size_t run, Seconds delay) {
  const MetricSource source = figure.metric.source;
  const std::int64_t given = figure.step;
  figure.supersedes = series.source != source;
  if (figure.supersedes) {
    series = {source, given, given};
    if (timed_series_ == &series) last_window_.reset();
  } else if (series.starts_over(given, source, figure.epoch, run)) {
    constexpr std::int64_t kMaxOffset = INT64_MAX / 4;
    series.offset = std::min(kMaxOffset, series.offset + series.latest + (given == 0 ? 1 : 0));
    series.first = series.latest = given;
  }
  // A file's rows are often written long after their steps.
  if (timed_series_ == nullptr && given > series.latest && source != MetricSource::kFile)
    timed_series_ = &series;
  series.latest = std::max(series.latest, given);
  series.epoch = figure.epoch;
  series.run = run;
  figure.step += series.offset;
  if (timed_series_ == &series && figure.epoch <= kMaxEpochsWithWindows) time_steps(figure, delay);
  if (std::isinf(delay)) figure.seconds = NAN;
  report_.figures.push_back(std::move(figure));
}

// Windows get longer as the trial goes on, so that a week has about two thousand.
void StepTracker::time_steps(const StepFigure& figure, Seconds delay) {
  constexpr Seconds kMinWindow = 0.25;
  const Seconds now = figure.seconds;
  if (std::isinf(delay)) return;
  if (!last_window_) {
    last_window_ = {figure.step, figure.step, 0, now};
    timing_began_ = now;
  } else {
    const Seconds shortest = std::max({kMinWindow, (now - timing_began_) / 200, 10 * delay});
    const std::int64_t steps = figure.step - last_window_->last_epoch;
    if (steps <= 0 || now - last_window_->ended < shortest) return;
    last_window_ = {last_window_->last_epoch + 1, figure.step, steps, now};
  }
  windows_.push_back({*last_window_});
}

std::optional<StepReport> StepTracker::take_report() {
  if (report_.figures.empty()) return std::nullopt;
  return std::exchange(report_, {});
}

}  // namespace sweep
