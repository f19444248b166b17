#pragma once

#include <functional>

#include "orchestrator/model/events.h"
#include "orchestrator/platform/sensors/monitor.h"

namespace sweep {

// Takes a reading when an attempt's epoch ends. Epochs that come too fast for one each share it.
class EpochMeter {
 public:
  using Sink = std::function<void(const UsageReport&)>;

  // `constants` go into every report.
  EpochMeter(EventLoop& loop, Monitor& monitor, const MonitoredAttempt& subject, Resources constants,
             Sink sink);
  EpochMeter(const EpochMeter&) = delete;
  ~EpochMeter() { monitor_.end(id_); }

  void on_epoch(const EpochReport& report);

  // The epochs that still lack a reading get what is left of `totals`, which the kernel gave at the exit.
  void finish(const Resources& totals);

 private:
  void read_if_due();
  void on_reading(const Resources& figures);
  void publish(UsageReport report, const Resources& figures);

  EventLoop& loop_;
  Monitor& monitor_;
  Seconds began_;
  std::int64_t id_;
  Resources constants_;
  Sink sink_;
  std::optional<UsageReport> waiting_;
  std::optional<UsageReport> being_read_;
  std::optional<UsageReport> published_;
  bool is_reading_ = false;
  std::int64_t latest_epoch_ = 0;
  Seconds read_at_;
  Resources carried_;  // read, but given to no epoch yet
  Resources used_;     // all that was read
  EventLoop::Handle timer_;
};

}  // namespace sweep
