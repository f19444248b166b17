#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <random>

#include "scheduler/simulation.h"

namespace sweep::test {
namespace {

SweepSpec spec_of(std::int64_t points) {
  SweepSpec spec{.objective = Objective{"loss"}};
  spec.space.add({"x", Choices({.count = points})});
  return spec;
}

void succeed(Simulation& world, int slot) {
  world.report(slot, 1, static_cast<double>(world.trial_in(slot).number));
  world.end(slot, {.code = 0});
}

// One thing that can happen, chosen by a number. False when the orchestrator is killed.
bool happen(Simulation& world, unsigned choice) {
  const std::vector<int> busy = world.busy_slots();
  const unsigned kind = choice % 32;
  if (kind == 0) return false;
  if (kind == 1) {
    world.halt();
  } else if (kind < 5) {
    world.let_time_pass();
  } else if (kind < 16 || busy.empty()) {
    world.commit();
  } else if (const int slot = busy[choice / 32 % busy.size()]; world.was_asked_to_stop(slot) && kind < 26) {
    world.end(slot, {.code = 0, .forced_reason = Reason::kStopped});
  } else if (kind % 2 == 0) {
    succeed(world, slot);
  } else {
    const std::vector<Exit> failures = {{.code = 1},
                                        {.signal = SIGTERM},
                                        {.signal = SIGKILL, .forced_reason = Reason::kTimeout},
                                        {.code = 0}};
    world.report(slot, 1, NAN);
    world.end(slot, failures[kind / 2 % failures.size()]);
  }
  return true;
}

// Whatever happens on the way, resuming finishes every point exactly once and within its retries.
void resuming_finishes_the_job() {
  SweepSpec spec = spec_of(*rc::gen::inRange(1, 20));
  spec.method = *rc::gen::element(Method::kGrid, Method::kTpe);
  spec.jobs = *rc::gen::inRange(1, 5);
  spec.retries = *rc::gen::inRange(0, 3);
  spec.max_failures = *rc::gen::inRange(0, 4);
  spec.run_cap = *rc::gen::inRange(1, 40);
  Simulation::Store store;
  auto world = std::make_unique<Simulation>(spec, store);
  for (const unsigned choice : *rc::gen::scale(
           3, rc::gen::container<std::vector<unsigned>>(rc::gen::resize(100, rc::gen::inRange(0U, 1024U))))) {
    if (world->is_done() || !happen(*world, choice)) world = std::make_unique<Simulation>(spec, store);
  }
  for (world = std::make_unique<Simulation>(spec, store); !world->is_done();) {
    RC_ASSERT(world->commit());
    while (world->commit()) continue;
    const auto unfinished = std::ranges::count_if(store, [](const auto& each) {
      return each.second.state != State::kCompleted && each.second.state != State::kFailed;
    });
    const auto not_started = *spec.planned_trials() - std::ssize(store);
    RC_ASSERT(std::ssize(world->busy_slots()) == std::min<std::int64_t>(spec.jobs, unfinished + not_started));
    for (const int slot : world->busy_slots()) succeed(*world, slot);
  }

  RC_ASSERT(std::ssize(store) == *spec.planned_trials());
  for (const auto& entry : store) {
    const Simulation::Stored& stored = entry.second;
    const auto failures = std::ranges::count(stored.verdicts, State::kFailed, &Verdict::attempt_state);
    RC_ASSERT(std::ssize(stored.verdicts) == stored.trial.attempts);
    if (stored.state == State::kFailed) {
      RC_ASSERT(failures == spec.retries + 1);
    } else {
      RC_ASSERT(failures <= spec.retries);
      RC_ASSERT(stored.verdicts.back().objective.value_or(-1) == static_cast<double>(entry.first));
    }
  }
}

TEST(Scheduler, ResumingFinishesTheJobWhateverHappens) {
  ::setenv("RC_PARAMS", "seed=1 max_success=500", 0);
  EXPECT_TRUE(rc::check(resuming_finishes_the_job));
}

class OneSlot : public ::testing::Test {
 protected:
  void begin() {
    world_.emplace(spec_, store_);
    world_->commit();
  }

  void fail_until_done() {
    while (world_->commit(), !world_->is_done()) world_->end(0, {.code = 1});
  }

  Verdict verdict_of(std::int64_t trial) {
    world_->let_time_pass();
    world_->commit();
    return store_.at(trial).verdicts.at(0);
  }

  SweepSpec spec_ = spec_of(100);
  Simulation::Store store_;
  std::optional<Simulation> world_;
};

TEST_F(OneSlot, FiveFailuresStopASweepThatNeverWorked) {
  begin();
  fail_until_done();
  EXPECT_EQ(store_.size(), 5);
}

TEST_F(OneSlot, FiftyStopOneThatDid) {
  begin();
  succeed(*world_, 0);
  fail_until_done();
  EXPECT_EQ(store_.size(), 51);
}

TEST_F(OneSlot, ZeroMaxFailuresNeverStops) {
  spec_.max_failures = 0;
  begin();
  fail_until_done();
  EXPECT_EQ(store_.size(), 100);
}

TEST_F(OneSlot, ATrialThatGotSigtermJustBeforeUsIsInterrupted) {
  for (const Exit& exit :
       {Exit{.signal = SIGTERM}, Exit{.code = 143}, Exit{.code = 0, .has_sigterm_handler = true}}) {
    store_.clear();
    begin();
    world_->report(0, 1, 0.5);
    world_->end(0, exit);
    world_->commit();
    world_->halt();
    EXPECT_EQ(verdict_of(0).reason, Reason::kStopped);
    EXPECT_EQ(store_.size(), 1);
  }
}

TEST_F(OneSlot, ATrialThatAloneGotSigtermHasFailed) {
  begin();
  world_->end(0, {.signal = SIGTERM});
  EXPECT_EQ(verdict_of(0).reason, Reason::kSignal);
}

TEST_F(OneSlot, ATrialThatEndedWholeJustAsWeHaltedIsKept) {
  begin();
  succeed(*world_, 0);
  world_->commit();
  world_->halt();
  world_->report(0, 1, 0.5);
  world_->end(0, {.code = 0});
  EXPECT_EQ(verdict_of(1).objective, 0.5);
}

TEST_F(OneSlot, ARetryFromScratchForgetsTheEarlierCurve) {
  spec_.retries = 1;
  spec_.objective->summary = Summary::kBest;
  begin();
  world_->report(0, 2, 0.1);
  world_->end(0, {.code = 1});
  world_->commit();
  world_->report(0, 1, 0.7);
  world_->end(0, {.code = 0});
  world_->commit();
  EXPECT_EQ(store_.at(0).verdicts.at(1).objective, 0.7);
}

}  // namespace
}  // namespace sweep::test
