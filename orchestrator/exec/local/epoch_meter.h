#pragma once

#include <deque>
#include <functional>

#include "orchestrator/model/events.h"
#include "orchestrator/platform/sensors/monitor.h"

namespace sweep {

// Asks the monitor for an attempt's resource usage at the end of each epoch. Epochs that are too short to
// have a reading each share one.
class EpochMeter {
 public:
  using Sink = std::function<void(const UsageReport&)>;

  // `constants` are added to every report.
  EpochMeter(EventLoop& loop, Monitor& monitor, const MonitoredAttempt& attempt, Resources constants,
             Sink sink);
  EpochMeter(const EpochMeter&) = delete;
  ~EpochMeter() { monitor_.end(id_); }

  // `time` is when the trial printed the report, counted from the attempt's start.
  void on_epoch(const EpochReport& report, Seconds time);

  // Adds the resources used since the previous window, and passes it to `on_measured`.
  void on_window(const StepWindow& window, std::function<void(const StepWindow&)> on_measured);

  // `totals` is all that the attempt used, as measured at its exit. Epochs that have no reading yet share one
  // last report, which holds `totals` minus what was already reported.
  void finish(const Resources& totals);

 private:
  void read_if_due();
  void read_after(Seconds delay);
  void add_readings(const Resources& readings);
  void on_reading(const Resources& readings);
  void publish(UsageReport report, const Resources& readings);

  EventLoop& loop_;
  Monitor& monitor_;
  std::int64_t id_;
  Resources constants_;
  Sink sink_;

  // Ranges of epochs, in the order in which they move through these states.
  std::optional<UsageReport> waiting_;
  std::optional<UsageReport> being_read_;
  std::optional<UsageReport> published_;
  bool is_reading_ = false;
  bool is_read_imminent_ = false;
  std::int64_t latest_epoch_ = 0;
  Seconds read_at_;
  Resources unassigned_;                                  // read, but not yet assigned to an epoch
  Resources used_;                                        // the sum of all readings
  Resources in_window_;                                   // read since the last window of steps ended
  std::deque<std::function<void()>> unmeasured_windows_;  // each passes one on
  EventLoop::Handle timer_;
};

}  // namespace sweep
