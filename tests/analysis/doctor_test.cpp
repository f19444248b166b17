#include <gmock/gmock.h>

#include <random>

#include "orchestrator/analysis/confirmation.h"
#include "orchestrator/analysis/live_doctor.h"
#include "orchestrator/analysis/log_doctor.h"
#include "orchestrator/analysis/sweep_doctor.h"

namespace sweep::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using EpochTimes = std::vector<Seconds>;
using enum Sensor;

// A trial that computes all the time. `adjust` may change each epoch's figures.
Timeline timeline_of(const EpochTimes& times,
                     const std::function<void(std::int64_t, Resources&)>& adjust = {}) {
  Timeline timeline{0};
  for (std::int64_t epoch = 1; const Seconds seconds : times) {
    timeline.add(EpochReport{.epoch = epoch, .seconds = seconds});
    UsageReport usage{epoch, epoch};
    Resources& figures = usage.resources;
    for (const Sensor sensor : {kRunQueue, kOtherCpu, kSiblingCpu, kRead, kWritten, kIoPressure})
      figures[sensor] = 0;
    figures[kMeasuredSeconds] = figures[kCpu] = seconds;
    figures[kThreads] = figures[kCpus] = 1;
    figures[kAnonymous] = 1e8;
    if (adjust) adjust(epoch, figures);
    timeline.add(usage);
    ++epoch;
  }
  return timeline;
}

std::vector<std::string> findings_in(const EpochTimes& times) {
  std::vector<std::string> descriptions;
  for (const Finding& each : examine_trial(timeline_of(times)).findings)
    descriptions.push_back(std::string(name_of(each.kind)) + " " + std::to_string(each.epoch) + " " +
                           format_ratio(each.ratio()));
  return descriptions;
}

EpochTimes noisy(std::size_t count, unsigned seed, const std::function<Seconds(double)>& level) {
  std::mt19937 random(seed);
  std::lognormal_distribution<double> noise(0, 0.08);
  EpochTimes times;
  for (std::size_t i = 1; i <= count; ++i) times.push_back(level(static_cast<double>(i)) * noise(random));
  return times;
}

Cause cause_in(const EpochTimes& times, const std::function<void(std::int64_t, Resources&)>& adjust) {
  return examine_trial(timeline_of(times, adjust)).findings.at(0).explanation.cause;
}

Diagnosis diagnose_sweep(int count, const std::function<std::pair<Point, Seconds>(int)>& trial) {
  SweepDoctor doctor;
  for (int number = 0; number < count; ++number) {
    const auto [point, seconds] = trial(number);
    Timeline timeline = timeline_of(EpochTimes(5, seconds));
    timeline.trial = number;
    timeline.point = point;
    doctor.examine(timeline);
  }
  return std::move(doctor).conclude();
}

const EpochTimes kStep = {3, 1.1, 1.1, 1.1, 1.1, 4.4, 4.4, 4.4, 4.4};
const EpochTimes kRamp = {3, 1.1, 1.6, 2.1, 2.6, 3.1, 3.6, 4.1, 4.4};

TEST(SlowIntervals, APauseIsNotComparedWithSlowEpochsThatHaveNone) {
  const auto normal_epochs = [](Seconds ninth) {
    const EpochRange range =
        examine_trial(timeline_of({1.5, 1, 5, 1, 1, 1, 2.2, 2.2, ninth, 2.2, 2.2, 2.2, 2.2, 2.2, 2.2}))
            .findings.at(0)
            .normal_epochs;
    return std::pair(range.first, range.last);
  };
  EXPECT_THAT(normal_epochs(2.2), ::testing::Pair(4, 6));
  EXPECT_THAT(normal_epochs(6), ::testing::Pair(2, 6));
}

TEST(SlowIntervals, AreNamedWithTheirFirstSlowEpochAndRatio) {
  EXPECT_THAT(findings_in(kStep), ElementsAre("step 6 4.0\u00D7"));
  EXPECT_THAT(findings_in(kRamp), ElementsAre("ramp 3 4.0\u00D7"));
  EXPECT_THAT(findings_in({2, 2, 6, 8, 8, 8}), ElementsAre("step 3 4.0\u00D7"));
  EXPECT_THAT(findings_in({1, 1, 1, 1, 5, 5, 5, 1, 1, 1}), ElementsAre("step 5 5.0\u00D7"));
  EXPECT_THAT(findings_in({50, 700}), ElementsAre("step 2 14\u00D7"));
  EXPECT_THAT(findings_in({9, 9, 9, 9, 400, 9, 9}), ElementsAre("step 5 44\u00D7"));
  EXPECT_THAT(findings_in({900, 30, 30, 30}), ElementsAre("first_epoch 1 30\u00D7"));
  EXPECT_THAT(findings_in({1.5, 3, 6, 12, 24, 48}), ElementsAre("ramp 2 32\u00D7"));
}

TEST(SlowIntervals, AMildSlowdownDoesNotHideAWorseOne) {
  const auto levels = [](const std::vector<std::pair<std::size_t, Seconds>>& parts) {
    EpochTimes times;
    for (const auto& [count, seconds] : parts) times.insert(times.end(), count, seconds);
    return times;
  };
  for (const std::size_t pause : {0, 5}) {
    EXPECT_THAT(findings_in(levels({{10, 1.1}, {20, 2.2}, {pause, 1.1}, {10, 22}})),
                ElementsAre("step 11 2.0\u00D7", "step " + std::to_string(31 + pause) + " 20\u00D7"));
  }
  EXPECT_THAT(findings_in(levels({{2000, 1.1}, {8, 5.5}})), ElementsAre("step 2001 5.0\u00D7"));
  EXPECT_THAT(findings_in(levels({{20, 10}, {1, 600}, {6, 10}, {1, 700}, {9, 10}})),
              ElementsAre("step 21 60\u00D7"));
  EXPECT_THAT(findings_in(noisy(50, 0, [](double i) { return i <= 40 ? 10 + i / 2 : 10; })),
              ElementsAre(HasSubstr("ramp")));
}

TEST(SlowIntervals, IgnoreWarmUpsCheckpointsAndRounding) {
  for (const EpochTimes& times :
       std::vector<EpochTimes>{{},
                               {5},
                               {12, 0.4, 0.4, 0.4, 0.4},                    // a warm-up
                               {9, 6, 4, 2, 2, 2, 2},                       // a longer one
                               {5, 5, 5, 40, 5, 5, 5, 40, 5, 5, 5, 40},     // checkpoints
                               {2.5, 2.5, 2.5, 2.5, 2.5, 9},                // a last evaluation
                               {1, 1, 1, 1, 2, 2, 2, 2},                    // rounding
                               {.002, .002, .002, .002, .009, .009, .009},  // nothing lost
                               {0, 0, NAN, INFINITY, -1}}) {
    EXPECT_THAT(findings_in(times), IsEmpty()) << ::testing::PrintToString(times);
  }
}

TEST(SlowIntervals, AreFoundInNoiseAndNotInNoiseAlone) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    const std::size_t count = 12 + seed * 2;
    const double onset = std::floor(static_cast<double>(count) * 0.6);
    EXPECT_THAT(findings_in(noisy(count, seed, [](double) { return 5; })), IsEmpty());
    const auto step =
        examine_trial(timeline_of(noisy(count, seed, [&](double i) { return i < onset ? 5 : 12; })));
    ASSERT_EQ(step.findings.size(), 1);
    EXPECT_EQ(step.findings[0].kind, FindingKind::kStep);
    EXPECT_EQ(step.findings[0].epoch, onset);
    EXPECT_NEAR(step.findings[0].ratio(), 2.4, 0.45);
    EXPECT_THAT(findings_in(noisy(count, seed, [&](double i) { return 5 + 12 * i / onset; })),
                ElementsAre(HasSubstr("ramp")));
  }
}

TEST(SlowIntervals, AResumedAttemptWarmsUpAgain) {
  Timeline timeline = timeline_of({30, 5, 5, 5, 90, 5, 5});
  for (Epoch& epoch : timeline.epochs) epoch.attempt = epoch.number < 5 ? 1 : 2;
  EXPECT_THAT(examine_trial(timeline).findings, IsEmpty());
}

TEST(Causes, NeedReadingsThatCoverTheEpochsButNotAnExactMatch) {
  const EpochTimes times = {1.1, 1.1, 1.1, 1.1, 4.4, 4.4, 4.4, 4.4, 4.4, 4.4};
  const auto with_measured_time_scaled = [&](double factor) {
    return cause_in(times, [=](std::int64_t epoch, Resources& figures) {
      if (epoch != 7) figures[kCpu] = figures[kMeasuredSeconds] *= factor;
    });
  };
  EXPECT_EQ(with_measured_time_scaled(1.4),
            Cause::kMoreWork);  // as when validation is left out of the stated times
  EXPECT_EQ(with_measured_time_scaled(0.01), Cause::kUnexplained);
}

TEST(ScriptCauses, AreDistinguished) {
  const auto leak = [](std::int64_t epoch, Resources& figures) {
    figures[kAnonymous] += 1e7 * static_cast<double>(epoch);
  };
  EXPECT_EQ(cause_in(kRamp, leak), Cause::kMemoryGrowth);
  EXPECT_EQ(cause_in(kStep, leak), Cause::kMoreWork);
  EXPECT_EQ(cause_in(kStep, [](auto, Resources& figures) { figures[kRunQueue] = 2 * (figures[kCpu] - 1.1); }),
            Cause::kMoreWork);
  EXPECT_EQ(cause_in(kRamp, {}), Cause::kMoreWork);
  EXPECT_EQ(cause_in(kStep, [](auto, Resources& figures) { figures[kCpu] = 1.1; }), Cause::kWaiting);
  EXPECT_EQ(cause_in(kStep,
                     [](auto, Resources& figures) {
                       figures[kIoPressure] = figures[kCpu] - 1.1;
                       figures[kRead] = 5e7 * figures[kIoPressure];
                       figures[kCpu] = 1.1;
                     }),
            Cause::kDiskIo);
}

TEST(ScriptCauses, AreNotGuessedWithoutTheSensors) {
  const Timeline without_run_queue = timeline_of(kStep, [](auto, Resources& figures) {
    figures[kCpu] = 1.1;
    figures[kRunQueue] = NAN;
  });
  const Explanation why = examine_trial(without_run_queue).findings.at(0).explanation;
  EXPECT_EQ(why.cause, Cause::kUnexplained);
  EXPECT_THAT(why.evidence, HasSubstr("Not measured: run_queue"));
  EXPECT_EQ(
      cause_in(kStep, [](auto, Resources& figures) { figures[kMeasuredSeconds] = figures[kCpu] = 0.01; }),
      Cause::kUnexplained);
}

TEST(ScriptCauses, ShowThePhaseThatGrew) {
  Timeline timeline = timeline_of(kStep);
  for (Epoch& epoch : timeline.epochs)
    epoch.metrics = {
        {"train_seconds", 1}, {"wall_time", 1e9 * epoch.seconds}, {"val_seconds", epoch.seconds - 1}};
  EXPECT_THAT(examine_trial(timeline).findings.at(0).explanation.evidence,
              HasSubstr("'val', from 0.10s to 3.40s"));
}

TEST(AcrossTrials, ThreadsThatTakeTurnsAreNotOversubscribed) {
  for (const auto& [slices, findings] : {std::pair(50'000, 0), {2'000, 1}}) {
    SweepDoctor doctor;
    doctor.examine(timeline_of(EpochTimes(5, 10), [slices = slices](auto, Resources& figures) {
      figures[kRunQueue] = 12;
      figures[kTimeSlices] = slices;
    }));
    EXPECT_EQ(std::move(doctor).conclude().findings.size(), findings);
  }
}

TEST(AcrossTrials, ABiggerNetworkIsNotASlowdown) {
  const Diagnosis grid = diagnose_sweep(125, [](int n) {
    const int a = 32 << (n / 25);
    const int b = 32 << (n / 5 % 5);
    return std::pair(Point{{"units1", a}, {"units2", b}, {"dropout", 0.1 * (n % 5)}}, 1 + a * b / 1e4);
  });
  EXPECT_THAT(grid.findings, IsEmpty());
  const Diagnosis line = diagnose_sweep(20, [](int n) { return std::pair(Point{{"units", n}}, 1.5 + n); });
  EXPECT_THAT(line.findings, IsEmpty());
  EXPECT_THAT(line.notes, ElementsAre(HasSubstr("--confirm 0")));
}

TEST(AcrossTrials, OneFastTrialDoesNotStayTheBaseline) {
  EXPECT_EQ(diagnose_sweep(9,
                           [](int n) {
                             return std::pair(Point{{"lr", n}}, n == 0 ? 1.5 : 6.5);
                           })
                .findings.size(),
            1);
}

TEST(AcrossTrials, ADriftShowsAmongComparableTrials) {
  const Diagnosis diagnosis = diagnose_sweep(30, [](int n) {
    return std::pair(Point{{"seed", n / 2}, {"units", n % 2}}, (n % 2 == 0 ? 2 : 9) * (n < 18 ? 1 : 2.7));
  });
  ASSERT_EQ(diagnosis.findings.size(), 1);
  EXPECT_THAT(diagnosis.findings[0].headline(),
              HasSubstr("Trials 18-29 are 2.7\u00D7 slower than earlier trials of the same work"));
}

TEST(AcrossTrials, TrialsPrunedAfterTheirWarmUpAreNoDrift) {
  SweepDoctor doctor;
  for (int number = 0; number < 40; ++number) {
    Timeline timeline = timeline_of(number < 30 ? EpochTimes{8, 1, 1, 1, 1} : EpochTimes{8});
    timeline.trial = number;
    timeline.point = {{"units", 100 + number * 17 % 40}};
    doctor.examine(timeline);
  }
  EXPECT_THAT(std::move(doctor).conclude().findings, ::testing::IsEmpty());
}

TEST(AcrossTrials, AreSaidToBeSlowInGoodGrammar) {
  const Finding finding{.trial = 6,
                        .kind = FindingKind::kAcrossTrials,
                        .normal = 1,
                        .slow = 2,
                        .compared_with = Baseline::kEstimate};
  EXPECT_THAT(finding.headline(), HasSubstr("are about 2.0\u00D7 slower than without interference"));
}

TEST(AcrossTrials, ADriftShowsAmongSampledTrialsThatAllDiffer) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    for (const double drift : {1.0, 2.5}) {
      std::mt19937 random(seed);
      const Diagnosis diagnosis = diagnose_sweep(60, [&](int n) {
        const int units = std::uniform_int_distribution(32, 2048)(random);
        const int batch = std::uniform_int_distribution(16, 256)(random);
        return std::pair(Point{{"units", units}, {"batch", batch}},
                         (2 + units / 10.0 / batch) * (n < 40 ? 1 : drift));
      });
      ASSERT_EQ(diagnosis.findings.size(), drift > 1 ? 1 : 0) << seed;
      if (drift == 1) continue;
      EXPECT_NEAR(static_cast<double>(*diagnosis.findings[0].trial), 40, 1);
      EXPECT_NEAR(diagnosis.findings[0].ratio(), drift, 0.3);
    }
  }
}

TEST(Logs, AreComparedWithABaseline) {
  Timeline slow = timeline_of({1200, 60, 60, 60});
  Timeline fresh = timeline_of({100, 20, 20, 20});
  for (Timeline* log : {&slow, &fresh}) {
    *log = {.epochs = log->epochs};
    for (Epoch& epoch : log->epochs)
      epoch.metrics = {{"loss", 1.0 / static_cast<double>(epoch.number)}, {"acc", 0}, {"lr", 0.1}};
  }
  const Diagnosis diagnosis = diagnose_log(slow, fresh);
  ASSERT_EQ(diagnosis.findings.size(), 2);
  EXPECT_EQ(diagnosis.findings[0].ratio(), 3);
  EXPECT_EQ(diagnosis.findings[0].explanation.cause, Cause::kUnexplained);
  EXPECT_EQ(diagnosis.findings[1].ratio(), 12);
  EXPECT_THAT(diagnosis.notes, ElementsAre(HasSubstr("accuracy behaves on a regression")));
  EXPECT_THAT(diagnose_log(fresh, slow).findings, IsEmpty());
}

TEST(LiveDoctor, ReportsAFindingOnceAndEarly) {
  const Timeline timeline = timeline_of(noisy(3000, 1, [](double i) { return i < 20 ? 20 : 20 + i; }));
  LiveDoctor doctor;
  std::vector<std::int64_t> warned_at;
  for (std::size_t i = 0; i < timeline.epochs.size(); ++i) {
    doctor.on_epoch({}, {.epoch = timeline.epochs[i].number, .seconds = timeline.epochs[i].seconds});
    UsageReport usage = timeline.usage[i];
    for (const Sensor sum : {kMeasuredSeconds, kCpu})
      usage.resources[sum] = i < 50 ? usage.resources[sum] : 9;
    if (!doctor.on_usage({}, usage).empty()) warned_at.push_back(timeline.epochs[i].number);
  }
  EXPECT_THAT(warned_at, ElementsAre(22));
  EXPECT_THAT(doctor.on_end({}), IsEmpty());
}

TEST(Confirmation, BlamesTheScriptOnlyIfTheSlowdownRecursOnAQuietMachine) {
  const auto verdict = [](const EpochTimes& original, const Timeline& rerun) {
    const std::vector<Finding> findings = examine_trial(timeline_of(original)).findings;
    return name_of(
        confirm(timeline_of(original), findings.empty() ? std::nullopt : std::optional(findings[0]), rerun)
            .conclusion);
  };
  const EpochTimes flat(9, 1.1);
  EXPECT_EQ(verdict(kStep, timeline_of(kStep)), "script");
  EXPECT_EQ(verdict(kRamp, timeline_of(kRamp)), "script");
  EXPECT_EQ(verdict(kStep, timeline_of(flat)), "machine");
  EXPECT_EQ(verdict(kStep, timeline_of({1, 1})), "undecided");
  EXPECT_EQ(verdict(kStep, timeline_of(kStep,
                                       [](auto, Resources& figures) {
                                         figures[kRunQueue] = figures[kOtherCpu] = figures[kCpu] - 1.1;
                                         figures[kCpu] = 1.1;
                                       })),
            "undecided");
  EXPECT_EQ(verdict(flat, timeline_of(flat)), "no_slowdown");
  EXPECT_EQ(verdict(flat, timeline_of(EpochTimes(9, 3))), "machine");
}

}  // namespace
}  // namespace sweep::test
