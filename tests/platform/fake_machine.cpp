#include "platform/fake_machine.h"

#include <fmt/format.h>

#include <cstdlib>

#include "orchestrator/platform/sensors/cpus.h"
#include "support/project.h"

namespace sweep::test {

void write_process(const TempFolder& root, const FakeProcess& process) {
  const std::string folder = fmt::format("proc/{}/", process.pid);
  root.write(
      folder + "stat",
      fmt::format("{} ({}) R {} 1 1 0 -1 4194304 700 0 {} 0 {:.0f} 0 {:.0f} 0 20 0 1 0 {} 9000000 2000 "
                  "18446744073709551615 1 1 0 0 0 0 0 0 0 0 0 0 17 0 0 0 0 0 0\n",
                  process.pid, process.name, process.parent, process.major_faults, process.cpu * 100,
                  process.children_cpu * 100, process.start));
  root.write(folder + "statm", "9000 2000 500 1 0 1500 0\n");
  root.write(folder + "io",
             "rchar: 77\nwchar: 88\nread_bytes: 4096\nwrite_bytes: 0\ncancelled_write_bytes: 512\n");
  root.write(fmt::format("{}task/{}/schedstat", folder, process.pid),
             fmt::format("{:.0f} {:.0f} {:.0f}\n", process.cpu * 1e9 + 1, process.run_queue * 1e9,
                         process.cpu * 300));
}

FakeMachine::FakeMachine(Cgroup cgroup) : cgroup_(cgroup) {
  ::setenv("FAKE_GPU", (root_ / "gpu").c_str(), 1);
  root_.write("proc/self/cgroup", cgroup == Cgroup::kV1 ? "3:cpu,cpuacct:/job\n" : "0::/job/step\n");
  fs::create_directories(root_ / "proc/self/ns");
  fs::create_symlink("pid:[4026531836]", root_ / "proc/self/ns/pid");
  for (const auto& [name, type] : {std::pair("AC", "Mains"), {"BAT0", "Battery"}, {"mouse", "USB"}})
    root_.write(fmt::format("sys/class/power_supply/{}/type", name), type);
  root_.write("sys/class/power_supply/mouse/scope", "Device\n");
  root_.write("sys/class/power_supply/mouse/online", "1\n");
  write_process(root_, {.pid = 10, .parent = 1, .name = "trial-guardian"});
  write({});
  sampler_.emplace(
      SensorSources{root_.path(), root_ / "proc", build_folder() / "tests/bin/libnvidia-ml.so.1"});
  sampler_->begin(0, {.guardian = 10, .leader = 11, .visible_gpus = "GPU-0000"});
}

FakeMachine::~FakeMachine() {
  ::unsetenv("FAKE_GPU");
}

void FakeMachine::write(const FakeEpoch& epoch) {
  const int cpu = schedulable_cpus().front();
  write_process(root_, {.pid = 11,
                        .parent = 10,
                        .cpu = totals_.cpu,
                        .major_faults = totals_.major_faults,
                        .run_queue = totals_.run_queue});
  write_process(root_, {.pid = 812, .parent = 1, .name = "ffmpeg", .cpu = totals_.other_cpu});
  // CPU 9999 is not in the affinity mask, so its work must not count.
  root_.write("proc/stat", fmt::format("cpu  9 9 9 9 9 9 9 9 0 0\ncpu{0} {1:.0f} 0 0 77 5 0 0 {2:.0f} 0 0\n"
                                       "cpu9999 {1:.0f} 0 0 0 0 0 0 0 0 0\nintr 5 4 3\n",
                                       cpu, (totals_.cpu + totals_.other_cpu) * 100, totals_.stolen * 100));
  root_.write("proc/vmstat", fmt::format("zswpin 7\npswpin {}\npswpout 90000\n", totals_.pages_swapped_in));
  for (const std::string name : {"cpu", "io", "memory"}) {
    root_.write("proc/pressure/" + name,
                fmt::format("some avg10=0.00 avg60=0.00 avg300=0.00 total={:.0f}\nfull avg10=0.00 avg60=0.00 "
                            "avg300=0.00 total=0\n",
                            name == "memory" ? totals_.memory_stall * 1e6 : 0));
  }
  if (cgroup_ == Cgroup::kV1) {
    root_.write(
        "sys/fs/cgroup/cpu/job/cpu.stat",
        fmt::format("nr_periods 9\nnr_throttled 2\nthrottled_time {:.0f}\n", totals_.throttled * 1e9));
  } else {
    root_.write("sys/fs/cgroup/job/cpu.stat",
                fmt::format("usage_usec 5\nnr_periods 9\nnr_throttled 2\nthrottled_usec {:.0f}\n",
                            totals_.throttled * 1e6));
  }
  const std::string folder = fmt::format("sys/devices/system/cpu/cpu{}/", cpu);
  root_.write(folder + "cpufreq/scaling_cur_freq", fmt::format("{}000\n", epoch.mhz));
  root_.write(folder + "cpufreq/scaling_governor", "powersave\n");
  root_.write(folder + "cpufreq/energy_performance_preference", epoch.preference + "\n");
  root_.write(folder + "thermal_throttle/core_throttle_count", "41\n");
  root_.write(folder + "thermal_throttle/package_throttle_count",
              fmt::format("{}\n", 7 + totals_.thermal_events));
  root_.write("sys/class/power_supply/AC/online", fmt::format("{}\n", epoch.charger));
  root_.write("gpu", epoch.gpu);
}

void FakeMachine::run(int count, const FakeEpoch& epoch) {
  for (int i = 0; i < count; ++i) {
    for (const auto sum : {&FakeEpoch::cpu, &FakeEpoch::run_queue, &FakeEpoch::other_cpu, &FakeEpoch::stolen,
                           &FakeEpoch::throttled, &FakeEpoch::memory_stall}) {
      totals_.*sum += epoch.*sum;
    }
    for (const auto sum :
         {&FakeEpoch::pages_swapped_in, &FakeEpoch::major_faults, &FakeEpoch::thermal_events})
      totals_.*sum += epoch.*sum;
    write(epoch);
    sampler_->scan_other_programs();
    const auto number = std::ssize(timeline_.epochs) + 1;
    UsageReport usage{number, number, 1, 0, sampler_->take(0)};
    // No real time passes, so this is the one value that is not read from the files.
    usage.resources[Sensor::kMeasuredSeconds] = epoch.seconds;
    timeline_.add(EpochReport{.epoch = number, .seconds = epoch.seconds});
    timeline_.add(usage);
  }
}

}  // namespace sweep::test
