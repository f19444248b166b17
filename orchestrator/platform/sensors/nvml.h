#pragma once

#include <sys/types.h>

#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace sweep {

struct GpuProcess {
  pid_t pid = 0;  // as the host numbers it
  double bytes = NAN;
};

// One GPU at one moment. A value that the device does not report is NaN.
struct GpuState {
  std::string uuid;
  double memory_bytes = NAN;
  double use = NAN;  // from 0 to 1
  double mhz = NAN;
  double watts = NAN;
  double celsius = NAN;
  double reasons = NAN;  // NVML's bits for why the clock is lowered; see gpu_reason
  std::optional<std::vector<GpuProcess>> processes;
};

// NVIDIA's management library (NVML), loaded at run time. If it is missing or fails to start, there are no
// devices.
class Nvml {
 public:
  explicit Nvml(const std::string& library = "libnvidia-ml.so.1");
  Nvml(const Nvml&) = delete;
  ~Nvml();

  // Counts only the devices that this process may use, which are the ones that CUDA numbers.
  std::size_t device_count() const { return devices_.size(); }
  std::vector<GpuState> read() const;

 private:
  // Calls a function of the library by name. Returns NVML's status, which is "function not found" if it is
  // missing.
  template <typename... Arguments>
  int call(const char* function, Arguments... arguments) const;
  std::optional<std::vector<GpuProcess>> processes_on(void* device) const;

  void* library_;
  bool is_initialized_ = false;
  std::vector<void*> devices_;
};

}  // namespace sweep
