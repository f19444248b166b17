#include "orchestrator/model/resources.h"

#include <algorithm>

namespace sweep {
namespace {

using enum Sensor;

constexpr std::array<SensorInfo, kSensorCount> kSensors = {{
    {kMeasuredSeconds, "measured_seconds", Merge::kSum},
    {kCpu, "cpu_seconds", Merge::kSum},
    {kRunQueue, "run_queue_seconds", Merge::kSum},
    {kTimeSlices, "time_slices", Merge::kSum},
    {kResident, "rss_bytes", Merge::kLast},
    {kAnonymous, "anon_bytes", Merge::kLast},
    {kMinorFaults, "minor_faults", Merge::kSum},
    {kMajorFaults, "major_faults", Merge::kSum},
    {kRead, "read_bytes", Merge::kSum},
    {kWritten, "write_bytes", Merge::kSum},
    {kThreads, "threads", Merge::kMax},
    {kCpus, "cpus", Merge::kLast},
    {kSiblingCpu, "sibling_cpu_seconds", Merge::kSum},
    {kOtherCpu, "other_cpu_seconds", Merge::kSum},
    {kSteal, "steal_seconds", Merge::kSum},
    {kThrottled, "quota_throttled_seconds", Merge::kSum},
    {kCpuPressure, "cpu_pressure_seconds", Merge::kSum},
    {kMemoryPressure, "memory_pressure_seconds", Merge::kSum},
    {kIoPressure, "io_pressure_seconds", Merge::kSum},
    {kSwapIn, "swap_in_bytes", Merge::kSum},
    {kSwapOut, "swap_out_bytes", Merge::kSum},
    {kCpuClock, "cpu_mhz", Merge::kMean},
    {kThermalEvents, "thermal_events", Merge::kSum},
    {kOnAcPower, "on_mains", Merge::kMean},
    {kPowerSaving, "power_saving", Merge::kMean},
    {kGpusRequested, "gpus_asked", Merge::kLast},
    {kGpuMemory, "gpu_memory_bytes", Merge::kMax},
    {kGpuHeld, "gpu_held_bytes", Merge::kLast},
    {kGpuUtilization, "gpu_use", Merge::kMean},
    {kGpuClock, "gpu_mhz", Merge::kMean},
    {kGpuWatts, "gpu_watts", Merge::kMean},
    {kGpuCelsius, "gpu_celsius", Merge::kMax},
    {kGpuReasons, "gpu_throttle_reasons", Merge::kBitwiseOr},
    {kGpuThrottled, "gpu_throttled", Merge::kMean},
    {kGpuOwnProcesses, "gpu_own_count", Merge::kMax},
    {kGpuOtherProcesses, "gpu_other_count", Merge::kMean},
}};
static_assert(std::ranges::is_sorted(kSensors, {}, &SensorInfo::sensor));

double merge_values(Merge merge, double earlier, double later, double weight_of_later) {
  if (std::isnan(earlier)) return later;
  if (std::isnan(later)) return earlier;
  switch (merge) {
    case Merge::kSum:
      return earlier + later;
    case Merge::kMean:
      return earlier + (later - earlier) * weight_of_later;
    case Merge::kMax:
      return std::max(earlier, later);
    case Merge::kBitwiseOr:
      return static_cast<double>(static_cast<std::uint64_t>(earlier) | static_cast<std::uint64_t>(later));
    case Merge::kLast:
      break;
  }
  return later;
}

}  // namespace

const std::array<SensorInfo, kSensorCount>& all_sensors() {
  return kSensors;
}

void Resources::append(const Resources& later) {
  // Keep the names from the span in which other programs were busier. If it is close, prefer the later span.
  if (!later.other_processes.empty() &&
      (other_processes.empty() || later.per_second(kOtherCpu) >= 0.8 * per_second(kOtherCpu))) {
    other_processes = later.other_processes;
  }
  if (!later.gpu_other_processes.empty()) gpu_other_processes = later.gpu_other_processes;
  const double both = (*this)[kMeasuredSeconds] + later[kMeasuredSeconds];
  const double weight = both > 0 ? later[kMeasuredSeconds] / both : 1;
  for (const auto& [sensor, column, merge] : kSensors)
    (*this)[sensor] = merge_values(merge, (*this)[sensor], later[sensor], weight);
}

void Resources::overlay(const Resources& more) {
  for (const SensorInfo& info : kSensors) {
    if (more.has(info.sensor)) (*this)[info.sensor] = more[info.sensor];
  }
  if (!more.other_processes.empty()) other_processes = more.other_processes;
  if (!more.gpu_other_processes.empty()) gpu_other_processes = more.gpu_other_processes;
}

}  // namespace sweep
