#include "orchestrator/profiling/profiler.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>
#include <utility>

#include "orchestrator/base/threads.h"
#include "orchestrator/profiling/tree_sampler.h"

namespace sweep {
namespace {

constexpr Seconds kFirstSampleDelay = 0.05;  // so that a trivial trial costs nothing
// Each sample also costs a busy CPU its caches. So only the first epochs, which are the normal ones of most
// findings and may be short, are sampled at the higher rate.
constexpr Seconds kMinSampleInterval = 0.015;
constexpr Seconds kUsualSampleInterval = 0.06;
constexpr double kSamplingShare = 0.003;  // of a core, for each attempt
constexpr double kCensusShare = 0.001;
constexpr double kMaxTotalShare = 0.3;  // for all the attempts together

}  // namespace

struct ProfiledAttempt {
  // The mutex guards these.
  Profile profile;
  Seconds due_at = 0;
  Seconds taken_at = 0;
  Seconds sampled_at = 0;
  Seconds interval = kFirstSampleDelay;
  std::optional<Seconds> first_report_at;
  Seconds cost = 0;  // a moving average of a sample's CPU time

  // Only the profiler's thread uses these.
  pid_t leader = 0;
  SourceFiles::Setup files;
  std::optional<TreeSampler> sampler;
  Seconds began_at = 0;
  Seconds first_census_at = 0;
  Seconds next_census_at = 0;
  std::vector<Accumulation> accumulations;
};

namespace {

// A sample stands for the time since the one before it, unless we were suspended in between.
Seconds next_weight(ProfiledAttempt& attempt, Seconds now) {
  return std::min(now - std::exchange(attempt.sampled_at, now), 2 * attempt.interval + 0.25);
}

Profile sample_attempt(ProfiledAttempt& attempt, SymbolFinder& symbols, Seconds weight, bool has_reported) {
  if (!attempt.sampler) attempt.sampler.emplace(attempt.leader, attempt.files, symbols);
  const std::vector<Stack> stacks = attempt.sampler->sample(has_reported);
  Profile sample{.samples = stacks.empty() ? 0 : 1};
  for (const Stack& stack : stacks) sample.stacks[stack] += weight / static_cast<double>(stacks.size());
  return sample;
}

// Returns the CPU time that it took.
Seconds count_if_due(ProfiledAttempt& attempt, Seconds now) {
  constexpr Seconds kMinInterval = 0.1;
  // A short trial may overspend, or it would never have the three counts that show growth.
  constexpr double kEarlyShareOfAge = 0.25;
  if (now < attempt.next_census_at) return 0;
  if (attempt.first_census_at == 0) attempt.first_census_at = now;
  const Seconds before = thread_cpu_seconds();
  attempt.accumulations = attempt.sampler->take_census();
  const Seconds cost = thread_cpu_seconds() - before;
  attempt.next_census_at =
      now + std::max(kMinInterval,
                     std::min(cost / kCensusShare, kEarlyShareOfAge * (now - attempt.first_census_at)));
  return cost;
}

Seconds sampling_interval(const ProfiledAttempt& attempt, std::size_t attempts, Seconds now) {
  constexpr double kEnoughSamples = 300;  // for an epoch, so that a long one is sampled less often
  constexpr Seconds kMaxInterval = 0.2;
  const double share = std::min(kSamplingShare, kMaxTotalShare / static_cast<double>(attempts));
  const Seconds wanted = attempt.sampler && attempt.sampler->has_python()
                             ? std::min((now - attempt.taken_at) / kEnoughSamples, kMaxInterval)
                             : std::min((now - attempt.began_at) / 4, 1.0);
  const Seconds by_age =
      attempt.first_report_at ? (now - *attempt.first_report_at) / 40 : kUsualSampleInterval;
  const double overspending = by_age < kUsualSampleInterval ? 3 : 1;
  return std::max({std::clamp(by_age, kMinSampleInterval, kUsualSampleInterval),
                   attempt.cost / (share * overspending), wanted});
}

}  // namespace

// The thread shares ownership of this state, since a process that is swapping can hold up a read.
struct Profiler::ProfilerState {
  void run();

  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::int64_t, std::shared_ptr<ProfiledAttempt>> attempts;
  Seconds wakes_at = 0;
  bool is_closing = false;
  bool has_closed = false;
  SymbolFinder symbols = cpython::Interpreter::make_symbol_finder();
};

void Profiler::ProfilerState::run() {
  constexpr Seconds kMaxSleep = 3600;
  block_signals_in_this_thread();
  ::pthread_setname_np(::pthread_self(), "profiler");
  std::minstd_rand random(std::random_device{}());
  // Samples at even intervals could keep step with a loop, and always find it at the same line.
  std::uniform_real_distribution<double> jitter(0.5, 1.5);
  Seconds cpu_seconds = thread_cpu_seconds();

  std::unique_lock lock(mutex);
  while (!is_closing) {
    const auto next =
        std::ranges::min_element(attempts, {}, [](const auto& each) { return each.second->due_at; });
    const Seconds now = monotonic_seconds();
    wakes_at = next == attempts.end() ? now + kMaxSleep : next->second->due_at;
    if (now < wakes_at) {
      changed.wait_for(lock, std::chrono::duration<Seconds>(wakes_at - now));
      continue;
    }
    const std::shared_ptr<ProfiledAttempt> attempt = next->second;
    const bool has_reported = attempt->first_report_at.has_value();
    const Seconds weight = next_weight(*attempt, now);
    lock.unlock();
    Profile sample;
    try {
      sample = sample_attempt(*attempt, symbols, weight, has_reported);
      // What grows before the first report is the loading of data and libraries.
      if (has_reported && sample.samples > 0) cpu_seconds += count_if_due(*attempt, now);
    } catch (const std::exception&) {
      sample = {};  // a sample is not worth ending the sweep for
    }
    // Waking up is part of the cost. One slow sample, such as the first, must not stop the next ones.
    const Seconds cpu_before = std::exchange(cpu_seconds, thread_cpu_seconds());
    lock.lock();
    attempt->cost += (std::min(cpu_seconds - cpu_before, 4 * attempt->cost + 1e-4) - attempt->cost) / 20;
    attempt->profile.append(sample);
    attempt->profile.accumulations = attempt->accumulations;
    attempt->interval = sampling_interval(*attempt, std::max<std::size_t>(attempts.size(), 1), now);
    attempt->due_at = now + attempt->interval * jitter(random);
  }
  has_closed = true;
  changed.notify_all();
}

Profiler::Profiler()
    : shared_(std::make_shared<ProfilerState>()), thread_([shared = shared_] { shared->run(); }) {}

Profiler::~Profiler() {
  std::unique_lock lock(shared_->mutex);
  shared_->is_closing = true;
  shared_->changed.notify_all();
  const bool has_closed =
      shared_->changed.wait_for(lock, std::chrono::seconds(1), [&] { return shared_->has_closed; });
  lock.unlock();
  has_closed ? thread_.join() : thread_.detach();
}

std::int64_t Profiler::begin(pid_t leader, SourceFiles::Setup files) {
  const Seconds now = monotonic_seconds();
  auto attempt = std::make_shared<ProfiledAttempt>();
  attempt->leader = leader;
  attempt->files = std::move(files);
  attempt->began_at = attempt->sampled_at = attempt->taken_at = now;
  attempt->due_at = now + kFirstSampleDelay;
  const std::lock_guard lock(shared_->mutex);
  if (shared_->wakes_at > attempt->due_at) shared_->changed.notify_all();
  shared_->attempts[next_id_] = std::move(attempt);
  return next_id_++;
}

void Profiler::end(std::int64_t id) {
  const std::lock_guard lock(shared_->mutex);
  shared_->attempts.erase(id);
}

Profile Profiler::take(std::int64_t id) {
  const std::lock_guard lock(shared_->mutex);
  ProfiledAttempt& attempt = *shared_->attempts.at(id);
  attempt.taken_at = monotonic_seconds();
  // Samples of imports are deep and slow, and must not hold back those of the first epochs.
  if (!attempt.first_report_at) {
    attempt.first_report_at = attempt.taken_at;
    attempt.cost = 0;
    attempt.sampled_at = attempt.taken_at;
    const Seconds soon = attempt.taken_at + kMinSampleInterval;
    if (attempt.interval > kFirstSampleDelay && attempt.due_at > soon) {
      attempt.due_at = soon;
      shared_->changed.notify_all();
    }
  }
  return std::exchange(attempt.profile, {});
}

}  // namespace sweep
