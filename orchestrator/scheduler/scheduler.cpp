#include "orchestrator/scheduler/scheduler.h"

#include <algorithm>
#include <utility>

#include "orchestrator/platform/process_table.h"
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
      search_(parts.spec, history),
      has_succeeded_(history.count(State::kCompleted) > 0) {
  if (parts.spec.early_stopping) pruning_tracker_.emplace(parts.spec, history);
  for (const Trial& trial : history.unfinished) {
    if (!trial.is_detached) {
      waiting_.push_back(trial);
      continue;
    }
    const auto slot = static_cast<std::size_t>(busy_slots_++);
    if (slot == slots_.size()) slots_.emplace_back();
    slots_[slot] = {.trial = trial};
  }
}

void Scheduler::start(std::function<void()> on_done) {
  on_done_ = std::move(on_done);
  for (int slot = 0; slot < busy_slots_; ++slot) {
    occupant(slot).is_running = true;
    parts_.observer.on_begin(occupant(slot).trial);
    parts_.executor.adopt(slot, occupant(slot).trial, *this);
    if (is_halted_) parts_.executor.stop(slot);
  }
  advance([] {});
}

bool Scheduler::has_too_many_failures() const {
  const int limit =
      parts_.spec.max_failures.value_or(has_succeeded_ ? kFailuresAfterSuccess : kFailuresBeforeAnySuccess);
  return limit > 0 && failures_in_a_row_ >= limit;
}

std::optional<Trial> Scheduler::next_trial() {
  if (!may_start_trials()) return std::nullopt;
  if (!waiting_.empty()) {
    Trial trial = std::move(waiting_.front());
    waiting_.pop_front();
    return trial;
  }
  if (is_thinking_) return std::nullopt;
  if (!search_.needs_sampling_job()) return search_.next();
  think();
  return std::nullopt;
}

// Only for a free slot, so a model has a CPU to itself and all results up to now.
void Scheduler::think() {
  is_thinking_ = true;
  parts_.clock.aside(search_.make_sampling_job(), [this] {
    is_thinking_ = false;
    advance([] {});
  });
}

// An ending and the beginnings that it allows share one wait for the journal, and so one transaction.
void Scheduler::advance(std::function<void()> announce) {
  std::vector<int> filled;
  for (std::size_t slot = 0; busy_slots_ < parts_.executor.slots(); ++slot) {
    if (slots_[slot]) continue;
    auto trial = next_trial();
    if (!trial) break;
    ++trial->attempts;
    write(*trial, AttemptBegun{trial->key, trial->seed, trial->point, parts_.clock.timestamp(), trial->repeat,
                               parts_.spec.slurm.has_value()});
    ++busy_slots_;
    slots_[slot] = {.trial = std::move(*trial)};
    filled.push_back(static_cast<int>(slot));
  }
  if (!is_thinking_ && search_.is_over() && !std::exchange(has_search_ended_, true)) {
    parts_.journal.write({.event = SearchEnded()});
    if (search_.has_reached_target())
      parts_.observer.on_notice("The metric's target is reached, so no new trial starts.");
  }
  const bool is_done = !is_thinking_ && busy_slots_ == 0;
  parts_.journal.when_written([this, announce = std::move(announce), filled = std::move(filled), is_done] {
    announce();
    for (const int slot : filled) launch(slot);
    if (is_done) on_done_();
  });
}

void Scheduler::launch(int slot) {
  if (is_halted_) return conclude(slot, {.forced_reason = Reason::kStopped}, false);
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

void Scheduler::on_queued(int slot, const std::string& job) {
  write(occupant(slot).trial, JobAssigned{job});
}

void Scheduler::on_launch(int slot, const Launch& launch) {
  write(occupant(slot).trial, launch);
  parts_.observer.on_launch(occupant(slot).trial, launch);
}

void Scheduler::on_epoch(int slot, const EpochReport& report) {
  Occupant& running = occupant(slot);
  Trial& trial = running.trial;
  const bool is_judged = pruning_tracker_ && !running.is_spared;
  if (is_judged && !running.pruning) prune(slot, pruning_tracker_->before(trial, report));
  // How far it gets before the signal lands is chance, which must not steer the search.
  running.went_on |= running.pruning && (report.epoch > trial.epochs || report.supersedes);
  if (running.went_on) return;
  apply_report(trial, report, parts_.spec.objective);
  for (const Metric& metric : report.metrics) running.metrics_seen.insert(metric.name);
  write(trial, report);
  parts_.observer.on_epoch(trial, report);
  if (is_judged && !running.pruning) prune(slot, pruning_tracker_->after(trial, report));
}

void Scheduler::prune(int slot, std::optional<Verdict> verdict) {
  if (!verdict) return;
  occupant(slot).pruning = std::move(verdict);
  parts_.executor.stop(slot);
}

void Scheduler::on_usage(int slot, const UsageReport& report) {
  const Trial& trial = occupant(slot).trial;
  if (report.first_epoch > trial.epochs) return;
  write(trial, report);
  parts_.observer.on_usage(trial, report);
}

void Scheduler::on_exit(int slot, const Exit& exit) {
  occupant(slot).is_running = false;
  const bool is_doubtful = !occupant(slot).pruning && may_answer_a_stop_signal(exit);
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
  --busy_slots_;
  Trial& trial = ended.trial;
  Verdict verdict = judge_exit(exit, trial, parts_.spec.objective, ended.metrics_seen);
  // Whatever stops the sweep may well have caused this, so the trial gets the benefit of the doubt.
  if (is_halted_ && !exit.forced_reason && (is_doubtful || exit.code != 0))
    verdict = {.reason = Reason::kStopped};
  const bool had_finished = !exit.forced_reason && exit.code == 0 && !ended.went_on;
  if (ended.pruning && !had_finished) verdict = *ended.pruning;
  account(trial, verdict);
  write(trial, AttemptEnded{exit, verdict, trial.failures});
  if (verdict.will_retry) waiting_.push_front(trial);
  if (verdict.attempt_state() == State::kInterrupted && !is_halted_) take_setback(trial);
  if (is_final(verdict.trial_state())) setbacks_.erase(trial.number);
  const std::optional<PointScore> score = tell_result(trial, verdict);
  advance([this, trial = std::move(trial), exit, verdict, score] {
    parts_.observer.on_end(trial, exit, verdict);
    if (score) parts_.observer.on_point_score(*score);
  });
}

std::optional<PointScore> Scheduler::tell_result(const Trial& trial, const Verdict& verdict) {
  const State state = verdict.trial_state();
  if (!is_final(state)) return std::nullopt;
  if (pruning_tracker_) pruning_tracker_->on_end(trial, state);
  const auto& objective = parts_.spec.objective;
  return search_.tell(trial, objective ? result_of(state, verdict.reason, trial.objective_curve, *objective)
                                       : TrialResult{state});
}

void Scheduler::account(Trial& trial, Verdict& verdict) {
  if (verdict.attempt_state() == State::kCompleted || verdict.attempt_state() == State::kPruned) {
    has_succeeded_ = true;
    failures_in_a_row_ = 0;
  } else if (verdict.attempt_state() == State::kFailed) {
    verdict.will_retry = trial.failures++ < parts_.spec.retries;
    if (!verdict.will_retry) ++failures_in_a_row_;
  }
}

// A long trial may be interrupted any number of times, so long as it gets further.
void Scheduler::take_setback(const Trial& trial) {
  Setbacks& setbacks = setbacks_[trial.number];
  setbacks = trial.epochs > setbacks.furthest_epoch
                 ? Setbacks{trial.epochs}
                 : Setbacks{setbacks.furthest_epoch, setbacks.since_then + 1};
  if (setbacks.since_then < kMostSetbacks) return waiting_.push_front(trial);
  set_aside_.push_back(trial.number);
  ++failures_in_a_row_;
}

void Scheduler::write(const Trial& trial, decltype(JournalEntry::event) event) {
  parts_.journal.write({trial.number, trial.attempts, std::move(event)});
}

}  // namespace sweep
