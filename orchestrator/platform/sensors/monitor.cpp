#include "orchestrator/platform/sensors/monitor.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <ctime>
#include <deque>
#include <mutex>
#include <set>
#include <utility>

namespace sweep {
namespace {

constexpr Seconds kMinMeasuredLifetime = 0.02;
constexpr std::chrono::seconds kShutdownTimeout{1};

// Times a recurring job, and gives the interval at which it uses at most `share` of a core.
class CpuBudget {
 public:
  CpuBudget(Seconds min_interval, double share) : min_interval_(min_interval), share_(share) {}

  void run(const std::function<void()>& job) {
    const Seconds before = thread_cpu_seconds();
    job();
    const Seconds cost = thread_cpu_seconds() - before;
    cost_ += (cost - cost_) / 3;
    ran_at_ = monotonic_seconds();
  }

  Seconds interval(std::size_t runs = 1) const {
    return std::max(min_interval_, cost_ * static_cast<double>(runs) / share_);
  }
  Seconds due() const { return ran_at_ + interval(); }

 private:
  Seconds min_interval_;
  double share_;
  Seconds cost_ = 0;  // a moving average of the job's CPU time
  Seconds ran_at_ = 0;
};

}  // namespace

// The thread shares ownership of this state. It may be stuck in a driver when the run ends, and so outlive
// the monitor.
struct Monitor::MonitorState : std::enable_shared_from_this<MonitorState> {
  using ReadingCallback = std::function<void(const Resources&)>;

  explicit MonitorState(EventLoop& event_loop) : loop(event_loop) {}

  void deliver(std::int64_t id, ReadingCallback callback, Resources readings) {
    if (is_closing) return;
    loop.post(
        [self = shared_from_this(), id, callback = std::move(callback), readings = std::move(readings)] {
          if (self->active_ids.contains(id)) callback(readings);
        });
  }

  EventLoop& loop;
  std::set<std::int64_t> active_ids;  // used only on the event loop's thread

  // The mutex guards everything below it.
  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::int64_t, MonitoredAttempt> pending;  // begun, but too recently to be measured
  std::vector<std::int64_t> ended;
  std::deque<std::pair<std::int64_t, ReadingCallback>> requests;
  Seconds wakes_at = 0;
  Seconds min_reading_interval = 0.1;
  bool is_closing = false;
  bool has_closed = false;
};

Monitor::Monitor(EventLoop& loop, SensorSources sources)
    : shared_(std::make_shared<MonitorState>(loop)), thread_(run_thread, shared_, std::move(sources)) {}

Monitor::~Monitor() {
  shared_->active_ids.clear();
  std::unique_lock lock(shared_->mutex);
  shared_->is_closing = true;
  shared_->changed.notify_all();
  const bool has_closed =
      shared_->changed.wait_for(lock, kShutdownTimeout, [&] { return shared_->has_closed; });
  lock.unlock();
  has_closed ? thread_.join() : thread_.detach();
}

std::int64_t Monitor::begin(const MonitoredAttempt& attempt) {
  shared_->active_ids.insert(next_id_);
  const std::lock_guard lock(shared_->mutex);
  shared_->pending[next_id_] = attempt;
  if (shared_->wakes_at > attempt.began + kMinMeasuredLifetime) shared_->changed.notify_all();
  return next_id_++;
}

void Monitor::end(std::int64_t id) {
  shared_->active_ids.erase(id);
  const std::lock_guard lock(shared_->mutex);
  if (shared_->pending.erase(id) == 0) shared_->ended.push_back(id);
}

void Monitor::read(std::int64_t id, std::function<void(const Resources&)> callback) {
  const std::lock_guard lock(shared_->mutex);
  shared_->requests.emplace_back(id, std::move(callback));
  shared_->changed.notify_all();
}

Seconds Monitor::min_reading_interval() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->min_reading_interval;
}

void Monitor::run_thread(const std::shared_ptr<MonitorState>& shared, const SensorSources& sources) {
  block_signals_in_this_thread();
  ::pthread_setname_np(::pthread_self(), "monitor");

  std::optional<ResourceSampler> sampler(sources);
  CpuBudget reading_budget(0.1, 0.003);
  CpuBudget sample_budget(1, 0.002);
  CpuBudget scan_budget(1, 0.0015);
  std::size_t measured_count = 0;

  std::unique_lock lock(shared->mutex);
  const auto unlocked = [&](const std::function<void()>& job) {
    lock.unlock();
    job();
    lock.lock();
  };
  while (!shared->is_closing) {
    for (const std::int64_t id : shared->ended) sampler->end(id);
    measured_count -= std::exchange(shared->ended, {}).size();
    shared->min_reading_interval = reading_budget.interval(measured_count);

    const Seconds now = monotonic_seconds();
    const Seconds pending_due =
        shared->pending.empty() ? INFINITY : shared->pending.begin()->second.began + kMinMeasuredLifetime;
    const Seconds sample_due = measured_count > 0 ? sample_budget.due() : INFINITY;
    if (now >= pending_due) {
      const auto started = shared->pending.extract(shared->pending.begin());
      ++measured_count;
      unlocked([&] { sampler->begin(started.key(), started.mapped()); });
    } else if (!shared->requests.empty()) {
      auto request = std::move(shared->requests.front());
      shared->requests.pop_front();
      Resources readings;
      unlocked([&] { reading_budget.run([&] { readings = sampler->take(request.first); }); });
      shared->deliver(request.first, std::move(request.second), std::move(readings));
    } else if (now >= sample_due) {
      unlocked([&] {
        if (now >= scan_budget.due()) scan_budget.run([&] { sampler->scan_other_programs(); });
        sample_budget.run([&] { sampler->sample_all(); });
      });
    } else {
      constexpr Seconds kMaxSleep = 3600;
      shared->wakes_at = std::min({pending_due, sample_due, now + kMaxSleep});
      shared->changed.wait_for(lock, std::chrono::duration<Seconds>(shared->wakes_at - now));
    }
  }
  unlocked([&] { sampler.reset(); });
  shared->has_closed = true;
  shared->changed.notify_all();
}

}  // namespace sweep
