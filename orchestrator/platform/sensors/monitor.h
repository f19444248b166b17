#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "orchestrator/platform/event_loop.h"
#include "orchestrator/platform/sensors/resource_sampler.h"

namespace sweep {

// Measures running attempts on a thread of its own, since a driver or a swapping machine can block a read. It
// samples while attempts run, and limits its own work to a fixed share of one core.
//
// Call it only from the event loop's thread. The loop must outlive it. The destructor waits up to a second
// for the thread to finish, and detaches it if it is stuck.
class Monitor {
 public:
  Monitor(EventLoop& loop, SensorSources sources);
  Monitor(const Monitor&) = delete;
  ~Monitor();

  // Starts measuring an attempt, and returns its id. An attempt that ends within 20 ms is never measured, so
  // it costs nothing.
  std::int64_t begin(const MonitoredAttempt& attempt);
  void end(std::int64_t id);

  // Reads what the attempt has used since its last reading. `callback` runs on the event loop, unless `end`
  // is called first.
  void read(std::int64_t id, std::function<void(const Resources&)> callback);

  // The minimum time between two readings of one attempt. It grows with the cost of a reading.
  Seconds min_reading_interval() const;

 private:
  struct MonitorState;
  static void run_thread(const std::shared_ptr<MonitorState>& shared, const SensorSources& sources);

  std::shared_ptr<MonitorState> shared_;
  std::int64_t next_id_ = 0;
  std::thread thread_;
};

}  // namespace sweep
