#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "orchestrator/platform/event_loop.h"
#include "orchestrator/platform/sensors/resource_sampler.h"

namespace sweep {

// Reads the instruments on a thread of its own, since a driver or a swapping machine may keep a reader
// waiting. It samples while attempts run, and keeps its own work to a fixed share of one core.
class Monitor {
 public:
  Monitor(EventLoop& loop, SensorSources sources);
  Monitor(const Monitor&) = delete;
  ~Monitor();

  // An attempt that is over within moments costs nothing, and has no readings.
  std::int64_t begin(const MonitoredAttempt& subject);
  void end(std::int64_t id);

  // What it used since its last reading. Calls back on the loop, unless the attempt is ended first.
  void read(std::int64_t id, std::function<void(const Resources&)> callback);

  // How far apart one attempt's readings must be.
  Seconds shortest_span() const;

 private:
  struct Shared;
  static void work(const std::shared_ptr<Shared>& shared, const SensorSources& sources);

  std::shared_ptr<Shared> shared_;
  std::int64_t next_id_ = 0;
  std::thread thread_;
};

}  // namespace sweep
