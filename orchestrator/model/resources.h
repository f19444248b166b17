#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace sweep {

// The quantities that are measured while a trial runs. resources.cpp gives the column name of each.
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
  kSiblingCpu,  // used by the sweep's other trials
  kOtherCpu,    // used by other programs
  kSteal,
  kThrottled,
  kCpuPressure,
  kMemoryPressure,
  kIoPressure,
  kSwapIn,
  kSwapOut,
  kCpuClock,
  kThermalEvents,
  kOnAcPower,
  kPowerSaving,
  // The trial's GPUs.
  kGpusRequested,
  kGpuMemory,
  kGpuHeld,  // memory that was already in use when the attempt began
  kGpuUtilization,
  kGpuClock,
  kGpuWatts,
  kGpuCelsius,
  kGpuReasons,
  kGpuThrottled,
  kGpuOwnProcesses,
  kGpuOtherProcesses,
};
inline constexpr std::size_t kSensorCount = static_cast<std::size_t>(Sensor::kGpuOtherProcesses) + 1;

// How a sensor's values for two consecutive time spans combine into one. The mean is weighted by time.
enum class Merge { kSum, kMean, kLast, kMax, kBitwiseOr };

// How one sensor is stored and merged.
struct SensorInfo {
  Sensor sensor;
  std::string_view column;  // in the database's `epochs` view
  Merge merge;
};
const std::array<SensorInfo, kSensorCount>& all_sensors();

// The bits of `Sensor::kGpuReasons`: NVML's reasons for throttling a GPU's clock.
namespace gpu_reason {
inline constexpr std::uint64_t kPowerCap = 0x4;
inline constexpr std::uint64_t kHeatOrPower = 0x8;
inline constexpr std::uint64_t kHeat = 0x20 | 0x40;
inline constexpr std::uint64_t kPowerBrake = 0x80;
}  // namespace gpu_reason

// The sensors' values for one time span. A missing value is NaN, so that every comparison with it is false.
class Resources {
 public:
  Resources() { values_.fill(NAN); }

  double& operator[](Sensor sensor) { return values_[static_cast<std::size_t>(sensor)]; }
  double operator[](Sensor sensor) const { return values_[static_cast<std::size_t>(sensor)]; }
  bool has(Sensor sensor) const { return !std::isnan((*this)[sensor]); }
  double per_second(Sensor sensor) const { return (*this)[sensor] / (*this)[Sensor::kMeasuredSeconds]; }

  // Extends this span with the one that follows it.
  void append(const Resources& later);
  // Copies every value that `more` has. Both must describe the same span.
  void overlay(const Resources& more);

  std::string other_processes;      // "ffmpeg (pid 812) 1.9 cores", busiest first
  std::string gpu_other_processes;  // "python (pid 77) 9.5 GiB"

 private:
  std::array<double, kSensorCount> values_;
};

}  // namespace sweep
