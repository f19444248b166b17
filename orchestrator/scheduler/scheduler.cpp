#include "orchestrator/scheduler/scheduler.h"

#include <utility>

#include "orchestrator/model/signal_race.h"

namespace sweep {

Scheduler::Scheduler(const Dependencies& dependencies, const History& history)
    : spec_(dependencies.spec),
      executor_(dependencies.executor),
      journal_(dependencies.journal),
      clock_(dependencies.clock),
      observer_(dependencies.observer),
      queue_(spec_, history, dependencies.background, [this] { fill_slots([] {}); }),
      slots_(executor_.slots()),
      retry_policy_(spec_, history) {
  if (spec_.early_stopping) pruning_.emplace(spec_, history);
  if (spec_.time_budget)
    budget_.emplace(clock_, *spec_.time_budget, history.seconds_run,
                    [this](Seconds seconds) { on_budget_tick(seconds); });
  for (const Trial& trial : history.unfinished) {
    if (trial.is_detached) add_attempt(trial);
  }
}

void Scheduler::start(std::function<void()> on_done) {
  on_done_ = std::move(on_done);
  if (budget_) budget_->start();
  is_halted_ |= is_out_of_time();
  for (const int slot : slots_.occupied_slots()) {
    mark_running(slot);
    executor_.adopt(slot, trial_in(slot), *this);
    if (is_halted_) executor_.stop(slot);
  }
  fill_slots([] {});
}

int Scheduler::add_attempt(Trial trial) {
  return slots_.add(Attempt(std::move(trial), spec_, pruning_ ? &*pruning_ : nullptr));
}

// The end of one attempt and the start of the next wait for the journal together, and so share a transaction.
void Scheduler::fill_slots(std::function<void()> after_written) {
  std::vector<int> filled;
  while (!slots_.is_full() && !is_halted_ && retry_policy_.allows_new_attempts()) {
    std::optional<Trial> trial = queue_.take();
    if (!trial) break;
    ++trial->attempts;
    write(*trial, AttemptBegun{trial->key, trial->seed, trial->point, clock_.timestamp(), trial->repeat,
                               executor_.attempts_outlive_run()});
    filled.push_back(add_attempt(std::move(*trial)));
  }
  if (queue_.is_search_over() && !std::exchange(has_search_ended_, true)) {
    journal_.write({.event = SearchEnded()});
    if (queue_.has_reached_target() && !std::exchange(has_told_of_target_, true))
      observer_.on_notice("The metric's target is reached, so no new trial starts.");
  }

  const bool was_idle = is_idle();
  journal_.when_written([this, after_written = std::move(after_written), filled = std::move(filled), was_idle,
                         fill = ++fills_] {
    after_written();
    for (const int slot : filled) launch(slot);
    // An added point or an assessment may have brought more work since.
    if (!was_idle || fill != fills_ || !on_done_) return;
    if (budget_) budget_->stop();
    std::exchange(on_done_, nullptr)();
  });
}

void Scheduler::launch(int slot) {
  if (is_halted_) return finish_attempt(slot, {.forced_reason = Reason::kStopped});
  mark_running(slot);
  executor_.start(slot, trial_in(slot), *this);
}

void Scheduler::mark_running(int slot) {
  slots_.at(slot).is_running = true;
  observer_.on_begin(trial_in(slot), executor_.attempts_outlive_run());
}

void Scheduler::halt() {
  if (std::exchange(is_halted_, true)) return;
  for (const int slot : slots_.occupied_slots()) {
    if (slots_.at(slot).is_running) executor_.stop(slot);
  }
}

void Scheduler::halt_and_kill() {
  is_halted_ = true;
  for (const int slot : slots_.occupied_slots()) {
    if (slots_.at(slot).is_running) executor_.kill(slot);
  }
}

void Scheduler::on_budget_tick(Seconds seconds) {
  journal_.write({.event = RunTime{seconds}});
  if (!is_out_of_time() || is_halted_) return;
  observer_.on_notice("The time budget is spent, so the running trials are interrupted.");
  halt();
}

void Scheduler::on_point_added(const RequestedPoint& point) {
  if (!on_done_ || !queue_.add(point)) return;
  observer_.on_point_added(point);
  has_search_ended_ = false;
  fill_slots([] {});
}

void Scheduler::on_queued(int slot, const std::string& job) {
  write(trial_in(slot), JobAssigned{job});
}

void Scheduler::on_found_finished(int slot) {
  slots_.at(slot).attempt.skip_pruning();
}

void Scheduler::on_launch(int slot, const Launch& launch) {
  write(trial_in(slot), launch);
  observer_.on_launch(trial_in(slot), launch);
}

void Scheduler::on_epoch(int slot, const EpochReport& reported) {
  EpochReport report = reported;
  Attempt& attempt = slots_.at(slot).attempt;
  const bool was_pruned = attempt.is_pruned();
  if (attempt.accept(report)) {
    write(attempt.trial(), report);
    observer_.on_epoch(attempt.trial(), report);
  }
  if (attempt.is_pruned() && !was_pruned) executor_.stop(slot);
}

void Scheduler::on_steps(int slot, const StepReport& reported) {
  StepReport report = reported;
  Attempt& attempt = slots_.at(slot).attempt;
  const bool was_pruned = attempt.is_pruned();
  if (attempt.accept(report)) {
    observer_.on_steps(attempt.trial(), report);
    write(attempt.trial(), std::move(report));
  }
  if (attempt.is_pruned() && !was_pruned) executor_.stop(slot);
}

void Scheduler::on_window(int slot, const StepWindow& window) {
  write(trial_in(slot), window);
  observer_.on_window(trial_in(slot), window);
}

void Scheduler::on_usage(int slot, const UsageReport& report) {
  const Trial& trial = trial_in(slot);
  if (report.first_epoch > trial.epochs) return;  // those epochs came after it was pruned
  write(trial, report);
  observer_.on_usage(trial, report);
}

void Scheduler::on_exit(int slot, const Exit& exit) {
  SlotTable::Entry& entry = slots_.at(slot);
  entry.is_running = false;
  const Seconds wait = is_halted_ || entry.attempt.is_pruned() ? 0 : stop_signal_delay(exit);
  if (wait == 0) return finish_attempt(slot, exit);
  entry.signal_race_timer = clock_.after(wait, [this, slot, exit] { finish_attempt(slot, exit); });
}

void Scheduler::on_warning(int slot, const std::string& message) {
  observer_.on_trial_warning(trial_in(slot), message);
}

void Scheduler::on_fault(const std::string& message) {
  if (!fault_) fault_ = message;
  halt();
}

void Scheduler::finish_attempt(int slot, const Exit& exit) {
  Attempt attempt = slots_.remove(slot);
  if (auto epoch = attempt.take_unfinished_epoch()) write(attempt.trial(), std::move(*epoch));
  Verdict verdict = attempt.judge(exit, is_halted_);
  if (const auto moved = journal_.check_location()) {
    on_fault(*moved);
    if (verdict.attempt_state() == State::kFailed) verdict = {.reason = Reason::kStopped};
  }
  Trial& trial = attempt.trial();
  retry_policy_.count_attempt(trial, exit, verdict);
  const State state = verdict.trial_state();
  const TrialResult result = spec_.objective && is_final(state)
                                 ? result_of(state, verdict.reason, trial, *spec_.objective)
                                 : TrialResult{state};
  if (spec_.needs_assessment() && result.has_final_value()) {
    write(trial, AttemptEnded{exit, verdict, trial.failures, {}, true});
    unassessed_.emplace(trial.number, EndedTrial{trial, exit, verdict, result});
    // The assessment comes before this callback, so the next point is chosen with it.
    ++fills_;  // for the call below
    return journal_.when_written([this] { fill_slots([] {}); });
  }
  write(trial, AttemptEnded{exit, verdict, trial.failures, tell_pruner(trial, state)});

  const bool was_interrupted = verdict.attempt_state() == State::kInterrupted && !is_halted_;
  if (verdict.will_retry || (was_interrupted && retry_policy_.should_rerun_interrupted(trial)))
    queue_.put_back(trial);
  const std::optional<PointScore> score = is_final(state) ? queue_.tell(trial, result) : std::nullopt;
  fill_slots([this, trial = std::move(trial), exit, verdict, score] {
    observer_.on_end(trial, exit, verdict);
    if (score) observer_.on_point_score(*score);
  });
}

// Returns the pruner's warnings.
std::vector<std::string> Scheduler::tell_pruner(const Trial& trial, State state) {
  const auto warning = pruning_ && is_final(state) ? pruning_->on_end(trial, state) : std::nullopt;
  if (!warning) return {};
  observer_.on_trial_warning(trial, *warning);
  return {*warning};
}

void Scheduler::on_assessed(std::int64_t number, const Assessment& assessment) {
  auto entry = unassessed_.extract(number);
  if (!entry) return;
  auto& [trial, exit, verdict, result] = entry.mapped();
  result.add(assessment);
  if (result.state == State::kCompleted && std::isfinite(result.objective))
    verdict.objective = result.objective;
  verdict.assessment = assessment;
  if (assessment.is_feasible()) {
    if (auto warnings = tell_pruner(trial, result.state); !warnings.empty())
      write(trial, PruningWarnings{std::move(warnings)});
  } else if (pruning_) {
    pruning_->on_infeasible(trial);
  }
  retry_policy_.count_assessment(assessment);
  const std::optional<PointScore> score = queue_.tell(trial, result);
  observer_.on_end(trial, exit, verdict);
  for (const std::string& warning : assessment.warnings) observer_.on_trial_warning(trial, warning);
  if (score) observer_.on_point_score(*score);
}

void Scheduler::write(const Trial& trial, decltype(JournalEntry::event) event) {
  journal_.write({trial.number, trial.attempts, std::move(event)});
}

}  // namespace sweep
