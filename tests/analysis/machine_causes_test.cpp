#include <gmock/gmock.h>

#include "orchestrator/analysis/sweep_doctor.h"
#include "platform/fake_machine.h"

namespace sweep::test {
namespace {

using ::testing::HasSubstr;
using FakeEpoch = FakeMachine::FakeEpoch;

Diagnosis diagnosis_of(const std::vector<Timeline>& trials) {
  SweepDoctor doctor;
  for (const Timeline& trial : trials) doctor.examine(trial);
  return std::move(doctor).conclude();
}

// "cause: evidence", for six normal epochs and four slow ones.
std::string diagnose_step(const FakeEpoch& normal, const FakeEpoch& slow,
                          FakeMachine::Cgroup cgroup = FakeMachine::Cgroup::kV2) {
  FakeMachine machine(cgroup);
  machine.run(6, normal);
  machine.run(4, slow);
  const std::vector<Finding> findings = diagnosis_of({machine.timeline()}).findings;
  if (findings.size() != 1) return std::to_string(findings.size()) + " findings";
  EXPECT_EQ(findings[0].epoch, 7);
  EXPECT_DOUBLE_EQ(findings[0].ratio(), slow.seconds / normal.seconds);
  return std::string(name_of(findings[0].explanation.cause)) + ": " + findings[0].explanation.evidence;
}

Timeline steady_trial(std::int64_t number, const FakeEpoch& epoch) {
  FakeMachine machine;
  machine.run(5, epoch);
  Timeline timeline = machine.timeline();
  timeline.trial = number;
  timeline.point = {{"units", number}};
  return timeline;
}

TEST(MachineCauses, QuotaWinsOverTheRunQueueWaitThatItCauses) {
  for (const auto cgroup : {FakeMachine::Cgroup::kV1, FakeMachine::Cgroup::kV2}) {
    EXPECT_EQ(diagnose_step({}, {.seconds = 40, .run_queue = 30, .throttled = 30}, cgroup),
              "cpu_quota: Its control group had used up its CPU quota 75% of the time.");
  }
}

TEST(MachineCauses, ContentionNamesTheOtherProgramOrTheHost) {
  EXPECT_THAT(
      diagnose_step({}, {.seconds = 40, .run_queue = 30, .other_cpu = 76}),
      HasSubstr("cpu_contention: It waited for a CPU 75% of the time; other programs were using 1.9 cores: "
                "ffmpeg (pid 812)"));
  EXPECT_THAT(diagnose_step({}, {.seconds = 30, .stolen = 20}), HasSubstr("cpu_contention: The host gave"));
  EXPECT_THAT(diagnose_step({.other_cpu = 5}, {.seconds = 30, .cpu = 15, .run_queue = 200, .other_cpu = 15}),
              HasSubstr("oversubscription"));
}

TEST(MachineCauses, SwapNeedsTheTrialsOwnFaults) {
  EXPECT_THAT(
      diagnose_step(
          {}, {.seconds = 50, .memory_stall = 38, .pages_swapped_in = 900'000, .major_faults = 100'000}),
      HasSubstr("swap: It had 2000 major page faults a second, while the machine swapped in"));
  EXPECT_THAT(diagnose_step({}, {.seconds = 50, .memory_stall = 38, .pages_swapped_in = 900'000}),
              HasSubstr("waiting"));
}

TEST(MachineCauses, LowerClockNeedsAThermalOrPowerSignal) {
  EXPECT_EQ(diagnose_step({}, {.seconds = 25, .cpu = 25, .thermal_events = 30, .mhz = 1600}),
            "thermal: The CPU throttled itself for heat 120 times. Its clock fell from 4000 to 1600 MHz.");
  EXPECT_THAT(diagnose_step({}, {.seconds = 25, .cpu = 25, .mhz = 1600, .charger = 0}),
              HasSubstr("power_saving: The machine ran on its battery."));
  EXPECT_THAT(diagnose_step({}, {.seconds = 25, .cpu = 25, .mhz = 1600, .preference = "power"}),
              HasSubstr("power_saving: The machine was set to save power."));
  EXPECT_THAT(diagnose_step({}, {.seconds = 25, .cpu = 25, .mhz = 1600}),
              HasSubstr("unexplained: The CPU slowed"));
  EXPECT_THAT(diagnose_step({}, {.seconds = 25, .cpu = 25, .thermal_events = 2, .charger = 0}),
              HasSubstr("more_work"));
}

TEST(MachineCauses, DistinguishesGpuThrottleReasons) {
  const auto with = [](const std::string& gpu) {
    return diagnose_step({.gpu = "3000 95 1900 4 11"}, {.seconds = 30, .cpu = 30, .gpu = gpu});
  };
  for (const std::string heat : {"32", "64", "72"})
    EXPECT_THAT(with("3000 99 600 " + heat + " 11"),
                HasSubstr("gpu_throttle: The GPU slowed itself because of heat, at 88"));
  EXPECT_THAT(with("3000 99 600 8 11"), HasSubstr("because of heat or power"));
  EXPECT_THAT(with("3000 99 600 136 11"), HasSubstr("the power supply"));
  EXPECT_THAT(with("3000 99 600 4 11"), HasSubstr("its power limit"));
  EXPECT_THAT(with("3000 99 1850 4 11"), HasSubstr("more_work"));
  EXPECT_THAT(with("3000 5 210 1 11"), HasSubstr("more_work: CPU time"));
  EXPECT_EQ(with("5000 99 1900 0 11 812"), "gpu_contention: It shared its GPU with ffmpeg (pid 812) 2 GiB.");
  EXPECT_THAT(with("400 0 210 1"), HasSubstr("gpu_unused"));
}

TEST(MachineCauses, ShowAcrossTrialsWithoutAComparableTrial) {
  std::vector<Timeline> trials;
  for (int number = 0; number < 6; ++number) {
    const Seconds work = 10 + 5 * number;
    trials.push_back(steady_trial(
        number, number < 3 ? FakeEpoch{.seconds = work, .cpu = work}
                           : FakeEpoch{.seconds = 2 * work, .cpu = 2 * work, .mhz = 2000, .charger = 0}));
  }
  const Diagnosis diagnosis = diagnosis_of(trials);
  ASSERT_EQ(diagnosis.findings.size(), 1);
  EXPECT_THAT(diagnosis.findings[0].headline(), HasSubstr("Trials 3-5 are about 2.0\u00D7 slower"));
  EXPECT_EQ(diagnosis.findings[0].explanation.cause, Cause::kPowerSaving);
  EXPECT_THAT(diagnosis.missing_sensors, ::testing::IsEmpty());
}

TEST(MachineCauses, AnUnusedGpuIsAFindingOnlyIfItWasAskedFor) {
  Timeline trial = steady_trial(0, {});
  EXPECT_THAT(diagnosis_of({trial}).findings, ::testing::IsEmpty());
  EXPECT_THAT(diagnosis_of({trial}).notes, ::testing::ElementsAre("The GPU went unused in trial 0."));
  for (UsageReport& usage : trial.usage) usage.resources[Sensor::kGpusRequested] = 1;
  EXPECT_EQ(diagnosis_of({trial}).findings.at(0).explanation.cause, Cause::kGpuUnused);
}

}  // namespace
}  // namespace sweep::test
