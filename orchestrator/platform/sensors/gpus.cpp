#include "orchestrator/platform/sensors/gpus.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"

namespace sweep {
namespace {

using enum Sensor;

std::vector<std::string> parse_device_list(std::string_view list) {
  std::vector<std::string> devices;
  for (std::string_view entry : split(list, ',')) {
    entry = trim(entry);
    // CUDA stops at the first entry that names no device, such as -1 or Slurm's NoDevFiles.
    const bool is_index = !entry.empty() && entry.find_first_not_of("0123456789") == std::string_view::npos;
    if (!is_index && !entry.starts_with("GPU-") && !entry.starts_with("MIG-")) break;
    devices.emplace_back(entry);
  }
  return devices;
}

bool belongs_to(const GpuProcess& process, const GpuClient& client) {
  return std::ranges::find(client.pids, process.pid) != client.pids.end();
}

// Prefers the devices that list the trial's processes, since CUDA and NVML may number devices differently.
std::vector<std::size_t> devices_of(const GpuClient& client, const std::vector<GpuState>& states) {
  std::vector<std::size_t> used;
  std::vector<std::size_t> seen;
  const std::vector<std::string> names = parse_device_list(client.visible.value_or(""));
  for (std::size_t i = 0; i < states.size(); ++i) {
    const auto& processes = states[i].processes;
    if (processes &&
        std::ranges::any_of(*processes, [&](const auto& each) { return belongs_to(each, client); }))
      used.push_back(i);
    const auto names_device = [&](const std::string& name) {
      return name == std::to_string(i) || states[i].uuid.starts_with(name);
    };
    if (!client.visible || std::ranges::any_of(names, names_device)) seen.push_back(i);
  }
  return used.empty() ? seen : used;
}

bool is_in_host_pid_namespace(const ProcessOwnership& ownership) {
  std::error_code ignored;
  // The kernel gives the first pid namespace a fixed inode.
  return fs::read_symlink(ownership.proc() / "self/ns/pid", ignored) == "pid:[4026531836]";
}

void count_processes(const std::vector<GpuProcess>& processes, const GpuClient& client,
                     const ProcessOwnership& ownership, Resources& levels) {
  int own = 0;
  std::vector<std::string> others;
  for (const GpuProcess& process : processes) {
    own += belongs_to(process, client) ? 1 : 0;
    if (ownership.is_guarded(process.pid)) continue;
    others.push_back(ownership.describe(process.pid));
    // The MPS server runs work for its clients, which may include the trial, so the counts are unknown.
    if (others.back().starts_with("nvidia-cuda-mps")) return;
    if (process.bytes >= 0) others.back() += " " + format_size(static_cast<std::int64_t>(process.bytes));
  }
  // In a container the driver may give the host's pids, and then ours would look foreign.
  if (own == 0 && !others.empty() && !is_in_host_pid_namespace(ownership)) return;
  levels[kGpuOwnProcesses] = own;
  levels[kGpuOtherProcesses] = static_cast<double>(others.size());
  others.resize(std::min<std::size_t>(others.size(), 3));
  levels.gpu_other_processes = join(others, ", ");
}

}  // namespace

std::vector<std::string> visible_gpus(const Variables& variables) {
  if (const auto listed = effective_variable(variables, "CUDA_VISIBLE_DEVICES"))
    return parse_device_list(*listed);
  std::vector<std::string> devices(Nvml().device_count());
  for (std::size_t index = 0; index < devices.size(); ++index) devices[index] = std::to_string(index);
  return devices;
}

Resources gpu_gauges(const std::vector<GpuState>& now, const std::vector<GpuState>& at_start,
                     const GpuClient& client, const ProcessOwnership& ownership) {
  Resources levels;
  const std::vector<std::size_t> devices = devices_of(client, now);
  if (devices.empty()) return levels;
  const auto total = [&](const std::vector<GpuState>& states, double GpuState::*figure) {
    return std::accumulate(devices.begin(), devices.end(), 0.0,
                           [&](double sum, std::size_t i) { return sum + states[i].*figure; });
  };
  levels[kGpuMemory] = total(now, &GpuState::memory_bytes);
  if (at_start.size() == now.size()) levels[kGpuHeld] = total(at_start, &GpuState::memory_bytes);
  levels[kGpuUtilization] = total(now, &GpuState::use) / static_cast<double>(devices.size());
  levels[kGpuWatts] = total(now, &GpuState::watts);

  std::optional<std::uint64_t> reasons;
  std::vector<GpuProcess> processes;
  bool lists_processes = true;
  for (const std::size_t i : devices) {
    const GpuState& device = now[i];
    levels[kGpuClock] = std::fmin(levels[kGpuClock], device.mhz);  // the others wait for the slowest
    levels[kGpuCelsius] = std::fmax(levels[kGpuCelsius], device.celsius);
    if (device.reasons >= 0) reasons = reasons.value_or(0) | static_cast<std::uint64_t>(device.reasons);
    lists_processes &= device.processes.has_value();
    if (device.processes)
      processes.insert(processes.end(), device.processes->begin(), device.processes->end());
  }
  if (reasons) {
    using namespace gpu_reason;
    levels[kGpuReasons] = static_cast<double>(*reasons);
    levels[kGpuThrottled] = (*reasons & (kHeat | kHeatOrPower | kPowerBrake)) != 0 ? 1 : 0;
  }
  if (lists_processes) count_processes(processes, client, ownership, levels);
  return levels;
}

}  // namespace sweep
