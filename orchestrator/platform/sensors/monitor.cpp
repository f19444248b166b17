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

constexpr Seconds kShortestMeasuredLife = 0.02;
constexpr std::chrono::seconds kPatienceAtExit{1};

// Spaces a job out so that it takes no more than its share of a core.
class Pace {
 public:
  Pace(Seconds shortest_interval, double share) : shortest_(shortest_interval), share_(share) {}

  void run(const std::function<void()>& job) {
    const Seconds before = thread_cpu_seconds();
    job();
    const Seconds cost = thread_cpu_seconds() - before;
    cost_ += (cost - cost_) / 3;
    ran_at_ = monotonic_seconds();
  }

  Seconds interval(std::size_t users = 1) const {
    return std::max(shortest_, cost_ * static_cast<double>(users) / share_);
  }
  Seconds due() const { return ran_at_ + interval(); }

 private:
  Seconds shortest_;
  double share_;
  Seconds cost_ = 0;
  Seconds ran_at_ = 0;
};

}  // namespace

// The thread may be stuck in a driver when the run ends, and so may outlive the monitor.
struct Monitor::Shared : std::enable_shared_from_this<Shared> {
  using Callback = std::function<void(const Resources&)>;

  explicit Shared(EventLoop& event_loop) : loop(event_loop) {}

  void deliver(std::int64_t id, Callback callback, Resources figures) {
    if (is_closing) return;
    loop.post([self = shared_from_this(), id, callback = std::move(callback), figures = std::move(figures)] {
      if (self->live.contains(id)) callback(figures);
    });
  }

  EventLoop& loop;
  std::set<std::int64_t> live;  // the loop's own

  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::int64_t, MonitoredAttempt> newborn;
  std::vector<std::int64_t> ended;
  std::deque<std::pair<std::int64_t, Callback>> requests;
  Seconds wakes_at = 0;
  Seconds shortest_span = 0.1;
  bool is_closing = false;
  bool has_closed = false;
};

Monitor::Monitor(EventLoop& loop, SensorSources sources)
    : shared_(std::make_shared<Shared>(loop)), thread_(work, shared_, std::move(sources)) {}

Monitor::~Monitor() {
  shared_->live.clear();
  std::unique_lock lock(shared_->mutex);
  shared_->is_closing = true;
  shared_->changed.notify_all();
  const bool has_closed =
      shared_->changed.wait_for(lock, kPatienceAtExit, [&] { return shared_->has_closed; });
  lock.unlock();
  has_closed ? thread_.join() : thread_.detach();
}

std::int64_t Monitor::begin(const MonitoredAttempt& subject) {
  shared_->live.insert(next_id_);
  const std::lock_guard lock(shared_->mutex);
  shared_->newborn[next_id_] = subject;
  if (shared_->wakes_at > subject.began + kShortestMeasuredLife) shared_->changed.notify_all();
  return next_id_++;
}

void Monitor::end(std::int64_t id) {
  shared_->live.erase(id);
  const std::lock_guard lock(shared_->mutex);
  if (shared_->newborn.erase(id) == 0) shared_->ended.push_back(id);
}

void Monitor::read(std::int64_t id, std::function<void(const Resources&)> callback) {
  const std::lock_guard lock(shared_->mutex);
  shared_->requests.emplace_back(id, std::move(callback));
  shared_->changed.notify_all();
}

Seconds Monitor::shortest_span() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->shortest_span;
}

void Monitor::work(const std::shared_ptr<Shared>& shared, const SensorSources& sources) {
  block_signals_in_this_thread();
  ::pthread_setname_np(::pthread_self(), "monitor");

  std::optional<ResourceSampler> instruments(sources);
  Pace readings(0.1, 0.003);
  Pace samples(1, 0.002);
  Pace surveys(1, 0.0015);
  std::size_t measured = 0;

  std::unique_lock lock(shared->mutex);
  const auto unlocked = [&](const std::function<void()>& job) {
    lock.unlock();
    job();
    lock.lock();
  };
  while (!shared->is_closing) {
    for (const std::int64_t id : shared->ended) instruments->end(id);
    measured -= std::exchange(shared->ended, {}).size();
    shared->shortest_span = readings.interval(measured);

    const Seconds now = monotonic_seconds();
    const Seconds birth_due =
        shared->newborn.empty() ? INFINITY : shared->newborn.begin()->second.began + kShortestMeasuredLife;
    const Seconds sample_due = measured > 0 ? samples.due() : INFINITY;
    if (now >= birth_due) {
      const auto born = shared->newborn.extract(shared->newborn.begin());
      ++measured;
      unlocked([&] { instruments->begin(born.key(), born.mapped()); });
    } else if (!shared->requests.empty()) {
      auto request = std::move(shared->requests.front());
      shared->requests.pop_front();
      Resources figures;
      unlocked([&] { readings.run([&] { figures = instruments->take(request.first); }); });
      shared->deliver(request.first, std::move(request.second), std::move(figures));
    } else if (now >= sample_due) {
      unlocked([&] {
        if (now >= surveys.due()) surveys.run([&] { instruments->survey(); });
        samples.run([&] { instruments->sample_all(); });
      });
    } else {
      constexpr Seconds kLongestSleep = 3600;
      shared->wakes_at = std::min({birth_due, sample_due, now + kLongestSleep});
      shared->changed.wait_for(lock, std::chrono::duration<Seconds>(shared->wakes_at - now));
    }
  }
  unlocked([&] { instruments.reset(); });
  shared->has_closed = true;
  shared->changed.notify_all();
}

}  // namespace sweep
