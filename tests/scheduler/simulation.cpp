#include "scheduler/simulation.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace sweep::test {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

History history_of(Simulation::Store& store, const Space& space) {
  History history{.next_number = std::ssize(store)};
  for (auto& [number, stored] : store) {
    if (stored.state == State::kRunning) {
      stored.state = State::kInterrupted;
      stored.verdicts.push_back({.reason = Reason::kLost});
    }
    history.trials.push_back(
        {number, stored.trial.key, 0, {stored.state, 0}, space.coordinates_at(stored.trial.key)});
    ++history.counts[stored.state];
    if (stored.state == State::kPending || stored.state == State::kInterrupted)
      history.unfinished.push_back(stored.trial);
  }
  return history;
}

}  // namespace

Simulation::Simulation(const SweepSpec& spec, Store& store)
    : spec_(spec),
      store_(store),
      history_(history_of(store, spec.space)),
      scheduler_({spec, *this, *this, *this, *this, *this}, history_) {
  scheduler_.start([this] {
    require(!std::exchange(is_done_, true), "done is said once");
    require(running_.empty() && uncommitted_.empty(), "done means that nothing runs and all is written");
  });
}

std::vector<int> Simulation::busy_slots() const {
  std::vector<int> busy;
  busy.reserve(running_.size());
  for (const auto& [slot, attempt] : running_) busy.push_back(slot);
  return busy;
}

void Simulation::start(int slot, const Trial& trial, AttemptListener&) {
  require(!is_halted_ && !is_done_, "nothing starts after a halt");
  require(slot < spec_.jobs && !running_.contains(slot), "a slot runs one attempt at a time");
  require(std::ranges::none_of(running_,
                               [&](const auto& other) { return other.second.trial.number == trial.number; }),
          "a trial runs once at a time");
  require(store_.contains(trial.number) && store_.at(trial.number).trial.attempts == trial.attempts,
          "an attempt is written before it starts");
  running_[slot] = {trial};
}

void Simulation::on_end(const Trial& trial, const Exit&, const Verdict&) {
  require(std::ssize(store_.at(trial.number).verdicts) >= trial.attempts,
          "an ending is written before it is shown");
}

void Simulation::apply(const JournalEntry& entry) {
  if (std::holds_alternative<SearchEnded>(entry.event)) return;
  const bool is_new = !store_.contains(entry.trial);
  Stored& stored = store_[entry.trial];
  if (const auto* begun = std::get_if<AttemptBegun>(&entry.event)) {
    require(is_new || stored.state == State::kPending || stored.state == State::kInterrupted,
            "a finished trial never runs again");
    require(spec_.method != Method::kGrid || entry.trial / spec_.repeats == begun->key,
            "trials are numbered in the grid's order");
    require(entry.attempt == stored.trial.attempts + 1, "attempts count up by one");
    stored.trial = {entry.trial, begun->key, begun->point, begun->seed, entry.attempt, stored.trial.failures};
    stored.state = State::kRunning;
    return;
  }
  require(stored.state == State::kRunning && entry.attempt == stored.trial.attempts,
          "only a running attempt reports or ends");
  if (const auto* ended = std::get_if<AttemptEnded>(&entry.event)) {
    stored.state = ended->verdict.trial_state();
    stored.trial.failures = ended->failures;
    stored.verdicts.push_back(ended->verdict);
  }
}

bool Simulation::commit() {
  const bool has_work = !uncommitted_.empty() || !waiting_.empty();
  for (const JournalEntry& entry : std::exchange(uncommitted_, {})) apply(entry);
  for (const auto& callback : std::exchange(waiting_, {})) callback();
  return has_work;
}

std::shared_ptr<void> Simulation::after(Seconds, std::function<void()> callback) {
  auto timer = std::make_shared<std::function<void()>>(std::move(callback));
  timers_.push_back(timer);
  return timer;
}

// It takes as long as a commit, so anything may happen meanwhile.
void Simulation::run_in_background(std::function<void()> job, std::function<void()> callback) {
  waiting_.emplace_back([job = std::move(job), callback = std::move(callback)] {
    job();
    callback();
  });
}

bool Simulation::let_time_pass() {
  const auto due = std::exchange(timers_, {});
  for (const auto& timer : due) {
    if (const auto callback = timer.lock()) (*callback)();
  }
  return !due.empty();
}

void Simulation::halt() {
  is_halted_ = true;
  scheduler_.halt();
  require(std::ranges::all_of(running_, [](const auto& each) { return each.second.is_stopping; }),
          "a halt stops every attempt");
}

void Simulation::report(int slot, std::int64_t epoch, double loss) {
  scheduler_.on_epoch(slot, {.epoch = epoch, .metrics = {{"loss", loss}}, .supersedes = epoch == 1});
}

void Simulation::end(int slot, const Exit& exit) {
  running_.erase(slot);
  scheduler_.on_exit(slot, exit);
}

}  // namespace sweep::test
