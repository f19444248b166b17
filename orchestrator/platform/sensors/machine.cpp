#include "orchestrator/platform/sensors/machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/platform/kernel_files.h"
#include "orchestrator/platform/sensors/cpus.h"

namespace sweep {
namespace {

using enum Sensor;

// Thermal and clock limits affect a whole package, so an even sample of the CPUs is enough.
constexpr std::size_t kMaxCpusRead = 16;

fs::path cpu_folder(const fs::path& root, int cpu) {
  return root / fmt::format("sys/devices/system/cpu/cpu{}", cpu);
}

void add_if_readable(std::vector<fs::path>& files, const fs::path& file) {
  if (!std::isnan(read_kernel_number(file))) files.push_back(file);
}

// The chargers' `online` files. Empty unless the machine has its own battery; a mouse's does not count.
std::vector<fs::path> find_chargers(const fs::path& root) {
  std::vector<fs::path> chargers;
  bool has_battery = false;
  std::error_code ignored;
  for (fs::directory_iterator entry(root / "sys/class/power_supply", ignored), end; entry != end;
       entry.increment(ignored)) {
    if (read_kernel_text(entry->path() / "scope") == "Device") continue;
    const std::string type = read_kernel_text(entry->path() / "type");
    has_battery |= type == "Battery";
    if (type == "Mains" || type.starts_with("USB") || type == "Wireless")
      add_if_readable(chargers, entry->path() / "online");
  }
  return has_battery ? chargers : std::vector<fs::path>();
}

}  // namespace

MachineSensors::MachineSensors(fs::path root, std::vector<int> cpus)
    : root_(std::move(root)),
      cpus_(std::move(cpus)),
      usable_cpus_(usable_cpus(root_)),
      charger_files_(find_chargers(root_)) {
  for (const fs::path& group : cpu_cgroups(root_)) {
    if (!std::isnan(number_after(read_kernel_text(group / "cpu.stat"), "nr_throttled ")))
      quota_files_.push_back(group / "cpu.stat");
  }
  const std::size_t count = std::min(cpus_.size(), kMaxCpusRead);
  for (std::size_t i = 0; i < count; ++i) {
    const fs::path folder = cpu_folder(root_, cpus_[i * cpus_.size() / count]);
    add_if_readable(clock_files_, folder / "cpufreq/scaling_cur_freq");
    add_if_readable(thermal_files_, folder / "thermal_throttle/core_throttle_count");
    if (i == 0 || i + 1 == count)
      add_if_readable(thermal_files_, folder / "thermal_throttle/package_throttle_count");
  }
}

Resources MachineSensors::read_counters() const {
  Resources now;
  now[kMeasuredSeconds] = monotonic_seconds();
  now[kCpus] = usable_cpus_;
  read_cpu_times(now);
  now[kThrottled] = throttled_seconds();
  // The first line, "some", is the time in which at least one task was stalled.
  for (const auto& [sensor, name] :
       {std::pair(kCpuPressure, "cpu"), {kMemoryPressure, "memory"}, {kIoPressure, "io"}}) {
    now[sensor] = number_after(read_kernel_text(root_ / "proc/pressure" / name), "total=") * 1e-6;
  }
  const std::string paging = read_kernel_text(root_ / "proc/vmstat");
  now[kSwapIn] = number_after(paging, "pswpin ") * bytes_per_page();
  now[kSwapOut] = number_after(paging, "pswpout ") * bytes_per_page();
  if (!thermal_files_.empty()) now[kThermalEvents] = 0;
  for (const fs::path& file : thermal_files_) now[kThermalEvents] += read_kernel_number(file);
  return now;
}

void MachineSensors::read_cpu_times(Resources& now) const {
  // The columns of proc(5). Guests' time is within `user` and `nice` already.
  enum : std::size_t { kNumber, kUser, kNice, kSystem, kIdle, kIoWait, kIrq, kSoftIrq, kStolen };
  const std::string text = read_kernel_text(root_ / "proc/stat");
  double busy = 0;
  double stolen = 0;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with("cpu") || line.starts_with("cpu ")) continue;
    const std::vector<double> ticks = leading_numbers(line.substr(3));
    if (ticks.size() <= kStolen || !std::ranges::binary_search(cpus_, ticks[kNumber])) continue;
    busy += ticks[kUser] + ticks[kNice] + ticks[kSystem] + ticks[kIrq] + ticks[kSoftIrq];
    stolen += ticks[kStolen];
    now[kOtherCpu] = busy * seconds_per_tick();
    now[kSteal] = stolen * seconds_per_tick();
  }
}

double MachineSensors::throttled_seconds() const {
  double total = quota_files_.empty() ? NAN : 0;
  for (const fs::path& file : quota_files_) {
    const std::string text = read_kernel_text(file);
    total += std::fmax(number_after(text, "throttled_usec ") * 1e-6,   // v2
                       number_after(text, "throttled_time ") * 1e-9);  // v1
  }
  return total;
}

Resources MachineSensors::read_gauges() const {
  Resources now;
  // Use the fastest CPU, which is a busy one. Idle CPUs would lower a mean.
  for (const fs::path& file : clock_files_)
    now[kCpuClock] = std::fmax(now[kCpuClock], read_kernel_number(file) / 1000);
  now[kOnAcPower] = on_mains();
  now[kPowerSaving] = is_saving_power();
  return now;
}

double MachineSensors::on_mains() const {
  double online = NAN;
  for (const fs::path& file : charger_files_) online = std::fmax(online, read_kernel_number(file));
  return online > 1 ? 1 : online;  // 2 is a programmable supply
}

double MachineSensors::is_saving_power() const {
  const std::string profile = read_kernel_text(root_ / "sys/firmware/acpi/platform_profile");
  if (profile == "low-power" || profile == "quiet" || profile == "cool") return 1;
  if (clock_files_.empty()) return profile.empty() ? NAN : 0;
  // Check the preference first: a driver that has one calls its default governor "powersave".
  const fs::path policy = clock_files_.front().parent_path();
  const std::string preference = read_kernel_text(policy / "energy_performance_preference");
  if (!preference.empty()) return preference == "power" ? 1 : 0;
  const std::string governor = read_kernel_text(policy / "scaling_governor");
  if (governor.empty()) return NAN;
  return governor == "powersave" && read_kernel_text(policy / "scaling_driver") != "intel_pstate" ? 1 : 0;
}

Resources counted_between(const Resources& earlier, const Resources& later) {
  Resources span = later;
  for (const SensorInfo& info : all_sensors()) {
    if (info.merge != Merge::kSum) continue;
    double& figure = span[info.sensor] -= earlier[info.sensor];
    if (figure < 0) figure = 0;  // a CPU went offline, or a process took its children's figures with it
  }
  return span;
}

}  // namespace sweep
