#include "orchestrator/scheduler/scheduler.h"

#include <algorithm>
#include <utility>

#include "orchestrator/process/process_table.h"
#include "orchestrator/scheduler/verdict.h"

namespace sweep {
namespace {

// A sweep that fails from the start is probably broken. One that has worked may be in a bad corner of its
// grid.
constexpr int kFailuresBeforeAnySuccess = 5;
constexpr int kFailuresAfterSuccess = 50;

}  // namespace

Scheduler::Scheduler(const Parts& parts, const History& history)
    : parts_(parts),
      slots_(static_cast<std::size_t>(parts.executor.slots())),
      waiting_(history.unfinished.begin(), history.unfinished.end()),
      next_number_(history.next_number),
      room_for_new_trials_(parts.spec.planned_trials() - std::ssize(history.taken_positions)),
      has_succeeded_(history.completed > 0) {}

void Scheduler::start(std::function<void()> on_done) {
  on_done_ = std::move(on_done);
  advance([] {});
}

bool Scheduler::has_too_many_failures() const {
  const int limit =
      parts_.spec.max_failures.value_or(has_succeeded_ ? kFailuresAfterSuccess : kFailuresBeforeAnySuccess);
  return limit > 0 && failures_in_a_row_ >= limit;
}

std::optional<Trial> Scheduler::next_trial() {
  if (is_halted_ || has_too_many_failures()) return std::nullopt;
  if (!waiting_.empty()) {
    Trial trial = std::move(waiting_.front());
    waiting_.pop_front();
    return trial;
  }
  auto proposal = room_for_new_trials_ > 0 ? parts_.sampler.next() : std::nullopt;
  if (!proposal) return std::nullopt;
  --room_for_new_trials_;
  const std::int64_t seed = trial_seed(parts_.spec.seed, proposal->point);
  return Trial{.number = next_number_++,
               .position = proposal->position,
               .point = std::move(proposal->point),
               .seed = seed};
}

// An ending and the beginnings that it allows share one wait for the journal, and so one transaction.
void Scheduler::advance(std::function<void()> announce) {
  std::vector<int> filled;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    if (slots_[slot]) continue;
    auto trial = next_trial();
    if (!trial) break;
    ++trial->attempts;
    write(*trial, AttemptBegun{trial->position, trial->seed, trial->point, parts_.clock.timestamp()});
    slots_[slot] = {.trial = std::move(*trial)};
    filled.push_back(static_cast<int>(slot));
  }
  const bool is_done = std::ranges::none_of(slots_, [](const auto& slot) { return slot.has_value(); });
  parts_.journal.when_written([this, announce = std::move(announce), filled = std::move(filled), is_done] {
    announce();
    for (const int slot : filled) launch(slot);
    if (is_done) on_done_();
  });
}

void Scheduler::launch(int slot) {
  if (is_halted_) return conclude(slot, {.imposed = Reason::kStopped}, false);
  occupant(slot).is_running = true;
  parts_.observer.on_begin(occupant(slot).trial);
  parts_.executor.start(slot, occupant(slot).trial, *this);
}

void Scheduler::halt() {
  if (std::exchange(is_halted_, true)) return;
  for (int slot = 0; const auto& each : slots_) {
    if (each && each->is_running) parts_.executor.stop(slot);
    ++slot;
  }
}

void Scheduler::halt_at_once() {
  is_halted_ = true;
  for (int slot = 0; const auto& each : slots_) {
    if (each && each->is_running) parts_.executor.kill(slot);
    ++slot;
  }
}

void Scheduler::on_launch(int slot, const Launch& launch) {
  write(occupant(slot).trial, launch);
}

void Scheduler::on_epoch(int slot, const EpochReport& report) {
  Trial& trial = occupant(slot).trial;
  absorb(trial, report, parts_.spec.objective);
  for (const Metric& metric : report.metrics) occupant(slot).metrics_seen.insert(metric.name);
  write(trial, report);
  parts_.observer.on_epoch(trial, report);
}

void Scheduler::on_usage(int slot, const UsageReport& report) {
  write(occupant(slot).trial, report);
  parts_.observer.on_usage(occupant(slot).trial, report);
}

void Scheduler::on_exit(int slot, const Exit& exit) {
  occupant(slot).is_running = false;
  const bool is_doubtful = may_answer_a_stop_signal(exit);
  if (!is_doubtful || is_halted_) return conclude(slot, exit, is_doubtful);
  occupant(slot).doubt =
      parts_.clock.after(kSignalSpread, [this, slot, exit] { conclude(slot, exit, true); });
}

void Scheduler::on_warning(int slot, const std::string& message) {
  parts_.observer.on_trial_warning(occupant(slot).trial, message);
}

void Scheduler::on_fault(const std::string& message) {
  if (!fault_) fault_ = message;
  halt();
}

void Scheduler::conclude(int slot, const Exit& exit, bool is_doubtful) {
  Occupant ended = *std::exchange(slots_[static_cast<std::size_t>(slot)], std::nullopt);
  Trial& trial = ended.trial;
  Verdict verdict = judge_exit(exit, trial, parts_.spec.objective, ended.metrics_seen);
  // Whatever stops the sweep may well have caused this, so the trial gets the benefit of the doubt.
  if (is_halted_ && !exit.imposed && (is_doubtful || exit.code != 0)) verdict = {.reason = Reason::kStopped};
  account(trial, verdict);
  write(trial, AttemptEnded{exit, verdict, trial.failures});
  if (verdict.will_retry) waiting_.push_front(trial);
  advance([this, trial = std::move(trial), exit, verdict] { parts_.observer.on_end(trial, exit, verdict); });
}

void Scheduler::account(Trial& trial, Verdict& verdict) {
  if (verdict.attempt_state() == State::kCompleted) {
    has_succeeded_ = true;
    failures_in_a_row_ = 0;
  } else if (verdict.attempt_state() == State::kFailed) {
    verdict.will_retry = trial.failures++ < parts_.spec.retries;
    if (!verdict.will_retry) ++failures_in_a_row_;
  }
}

void Scheduler::write(const Trial& trial, decltype(JournalEntry::event) event) {
  parts_.journal.write({trial.number, trial.attempts, std::move(event)});
}

}  // namespace sweep
