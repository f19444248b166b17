#include <gmock/gmock.h>

#include "orchestrator/platform/kernel_files.h"
#include "platform/fake_machine.h"
#include "support/project.h"

namespace sweep::test {
namespace {

using ::testing::ElementsAre;
using enum Sensor;

TEST(ResourceSampler, ReadsEachFileInItsOwnUnit) {
  for (const auto cgroup : {FakeMachine::Cgroup::kV1, FakeMachine::Cgroup::kV2}) {
    FakeMachine machine(cgroup);
    machine.run(2, {.cpu = 6,
                    .run_queue = 3,
                    .other_cpu = 2,
                    .stolen = 1,
                    .throttled = 0.5,
                    .memory_stall = 0.25,
                    .pages_swapped_in = 10,
                    .major_faults = 9,
                    .thermal_events = 4,
                    .mhz = 2500,
                    .charger = 2,
                    .gpu = "3072 75 1410 36 11 812"});
    const Resources& readings = machine.timeline().usage.back().resources;
    for (const auto& [sensor, expected] : std::map<Sensor, double>{{kCpu, 6},
                                                                   {kRunQueue, 3},
                                                                   {kOtherCpu, 2},
                                                                   {kSiblingCpu, 0},
                                                                   {kSteal, 1},
                                                                   {kThrottled, 0.5},
                                                                   {kMemoryPressure, 0.25},
                                                                   {kSwapIn, 10 * bytes_per_page()},
                                                                   {kSwapOut, 0},
                                                                   {kMajorFaults, 9},
                                                                   {kResident, 2000 * bytes_per_page()},
                                                                   {kAnonymous, 1500 * bytes_per_page()},
                                                                   {kRead, 0},
                                                                   {kThreads, 1},
                                                                   {kThermalEvents, 4},
                                                                   {kCpuClock, 2500},
                                                                   {kOnAcPower, 1},
                                                                   {kPowerSaving, 0},
                                                                   {kGpuMemory, 3072.0 * (1 << 20)},
                                                                   {kGpuHeld, 400 << 20},
                                                                   {kGpuUtilization, 0.75},
                                                                   {kGpuClock, 1410},
                                                                   {kGpuWatts, 250},
                                                                   {kGpuCelsius, 88},
                                                                   {kGpuReasons, 36},
                                                                   {kGpuThrottled, 1},
                                                                   {kGpuOwnProcesses, 1},
                                                                   {kGpuOtherProcesses, 1}}) {
      EXPECT_NEAR(readings[sensor], expected, 1e-6) << all_sensors()[static_cast<std::size_t>(sensor)].column;
    }
    EXPECT_EQ(readings.gpu_other_processes, "ffmpeg (pid 812) 2 GiB");
  }
}

TEST(Nvml, ReadsProcessesInEachDriversLayout) {
  const TempFolder folder;
  ::setenv("FAKE_GPU", (folder / "gpu").c_str(), 1);
  const Nvml nvml(build_folder() / "tests/bin/libnvidia-ml.so.1");
  for (const char* bytes : {"16", "32", "24"}) {
    ::setenv("FAKE_GPU_ENTRY_BYTES", bytes, 1);
    for (const int count : {0, 1, 2, 3, 4, 64, 65}) {
      std::string state = "400 0 210 1";
      for (int i = 0; i < count; ++i) state += " " + std::to_string(800 + i);
      folder.write("gpu", state);
      const std::vector<GpuProcess> processes = nvml.read().at(0).processes.value();
      ASSERT_EQ(processes.size(), count);
      for (int pid = 800; const GpuProcess& process : processes)
        EXPECT_EQ(std::pair(process.pid, process.bytes), std::pair(pid++, 0x1p31)) << bytes << " bytes";
    }
  }
  ::unsetenv("FAKE_GPU");
}

TEST(ResourceSampler, LeavesOutMissingSensors) {
  const TempFolder root;
  // A desktop's idle USB-C port is no sign of a battery.
  root.write("sys/class/power_supply/port/type", "USB\n");
  root.write("sys/class/power_supply/port/online", "0\n");
  root.write("proc/pressure/cpu", "nonsense\n");
  ResourceSampler sampler({root.path(), root / "proc", "no-such-library.so"});
  sampler.begin(0, {.guardian = 10, .leader = 11});
  const Resources readings = sampler.take(0);
  for (const SensorInfo& info : all_sensors())
    EXPECT_EQ(readings.has(info.sensor), info.sensor == kMeasuredSeconds || info.sensor == kCpus)
        << info.column;
}

TEST(ResourceSampler, LeavesGpuProcessCountsUnknownInAContainer) {
  FakeMachine machine;
  fs::remove(machine.root() / "proc/self/ns/pid");
  fs::create_symlink("pid:[4026532900]", machine.root() / "proc/self/ns/pid");
  machine.run(1, {.gpu = "3072 75 1410 0 90210"});
  const Resources& readings = machine.timeline().usage.back().resources;
  EXPECT_EQ(readings[kGpuUtilization], 0.75);
  EXPECT_FALSE(readings.has(kGpuOwnProcesses));
  EXPECT_FALSE(readings.has(kGpuOtherProcesses));
}

TEST(TreeMeter, CountsEachProcessOnceAsTheyComeAndGo) {
  const TempFolder root;
  write_process(root, {.pid = 9, .parent = 10, .name = "template", .cpu = 100, .start = 400});
  write_process(root, {.pid = 11, .parent = 10, .cpu = 1});
  write_process(root, {.pid = 12, .parent = 11, .name = "a) b (c", .cpu = 2});
  write_process(root, {.pid = 13, .parent = 10, .name = "orphan", .cpu = 4});
  write_process(root, {.pid = 14, .parent = 1, .name = "stranger", .cpu = 50});
  ProcessOwnership ownership(root / "proc");
  ownership.add_guardian(10);
  ownership.refresh();
  TreeMeter tree(10, 11);
  EXPECT_NEAR(tree.read_cpu(ownership), 7, 1e-9);

  fs::remove_all(root / "proc/12");
  fs::remove_all(root / "proc/13");
  write_process(root, {.pid = 11, .parent = 10, .cpu = 1.5, .children_cpu = 3});
  ownership.refresh();
  EXPECT_NEAR(tree.read_cpu(ownership), 1.5, 1e-9);
  EXPECT_THAT(tree.pids(), ElementsAre(11));
}

TEST(ProcessOwnership, NamesTheBusiestOtherPrograms) {
  const TempFolder root;
  const auto write_all = [&](double seconds) {
    write_process(root, {.pid = 11, .parent = 10, .cpu = 4 * seconds});
    write_process(root, {.pid = 812, .parent = 1, .name = "ff\x1bmpeg", .cpu = 900 + 1.9 * seconds});
    for (const int pid : {20, 21, 22})
      write_process(root, {.pid = pid, .parent = 1, .name = "cc", .cpu = seconds});
    write_process(root, {.pid = 30, .parent = 1, .name = "idle", .cpu = 5000});
  };
  write_all(0);
  ProcessOwnership ownership(root / "proc");
  ownership.add_guardian(10);
  ownership.refresh();
  EXPECT_EQ(ownership.busiest_others(100), "");
  write_all(10);
  EXPECT_EQ(ownership.busiest_others(110),
            "cc (pid 20 and 2 more) 3.0 cores, ff\\x1bmpeg (pid 812) 1.9 cores");
}

}  // namespace
}  // namespace sweep::test
