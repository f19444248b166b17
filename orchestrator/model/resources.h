#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace sweep {

enum class Sensor {
  kMeasuredSeconds,
  // The trial's processes.
  kCpu,
  kRunQueue,
  kTimeSlices,
  kResident,
  kAnonymous,
  kMinorFaults,
  kMajorFaults,
  kRead,
  kWritten,
  kThreads,
  // The machine.
  kCpus,
  kSiblingCpu,
  kOtherCpu,
  kSteal,
  kThrottled,
  kCpuPressure,
  kMemoryPressure,
  kIoPressure,
  kSwapIn,
  kSwapOut,
  kClock,
  kThermalEvents,
  kOnMains,
  kPowerSaving,
  // The trial's GPUs.
  kGpusAsked,
  kGpuMemory,
  kGpuHeld,
  kGpuUse,
  kGpuClock,
  kGpuWatts,
  kGpuCelsius,
  kGpuReasons,
  kGpuThrottled,
  kGpuOwnProcesses,
  kGpuOtherProcesses,
};
inline constexpr std::size_t kSensorCount = static_cast<std::size_t>(Sensor::kGpuOtherProcesses) + 1;

// How the figures of two spans make the figure of both.
enum class Merge { kSum, kMean, kLast, kMax, kBitwiseOr };

struct SensorInfo {
  Sensor sensor;
  std::string_view column;  // of the `epochs` view
  Merge merge;
};
const std::array<SensorInfo, kSensorCount>& all_sensors();

// NVML's reasons for a lowered clock.
namespace gpu_reason {
inline constexpr std::uint64_t kPowerCap = 0x4;
inline constexpr std::uint64_t kHeatOrPower = 0x8;
inline constexpr std::uint64_t kHeat = 0x20 | 0x40;
inline constexpr std::uint64_t kPowerBrake = 0x80;
}  // namespace gpu_reason

// What was measured over a span of time. A missing figure is NaN, so that every comparison with it is false.
class Resources {
 public:
  Resources() { figures_.fill(NAN); }

  double& operator[](Sensor sensor) { return figures_[static_cast<std::size_t>(sensor)]; }
  double operator[](Sensor sensor) const { return figures_[static_cast<std::size_t>(sensor)]; }
  bool has(Sensor sensor) const { return !std::isnan((*this)[sensor]); }
  double per_second(Sensor sensor) const { return (*this)[sensor] / (*this)[Sensor::kMeasuredSeconds]; }

  // Takes in the span that follows.
  void append(const Resources& later);
  // Takes the figures that `more` has for the same span.
  void overlay(const Resources& more);

  std::string other_processes;      // "ffmpeg (pid 812) 1.9 cores", busiest first
  std::string gpu_other_processes;  // "python (pid 77) 9.5 GiB"

 private:
  std::array<double, kSensorCount> figures_;
};

}  // namespace sweep
