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

// What a device does not report is NaN.
struct GpuState {
  std::string uuid;
  double memory_bytes = NAN;
  double use = NAN;  // from 0 to 1
  double mhz = NAN;
  double watts = NAN;
  double celsius = NAN;
  double reasons = NAN;
  std::optional<std::vector<GpuProcess>> processes;
};

// NVIDIA's management library, loaded at run time. Without it there are no devices.
class Nvml {
 public:
  explicit Nvml(const std::string& library = "libnvidia-ml.so.1");
  Nvml(const Nvml&) = delete;
  ~Nvml();

  // Those that we may use, which are the ones that CUDA numbers.
  std::size_t device_count() const { return devices_.size(); }
  std::vector<GpuState> read() const;

 private:
  // NVML's status, or its "function not found".
  template <typename... Arguments>
  int call(const char* function, Arguments... arguments) const;
  std::optional<std::vector<GpuProcess>> processes_on(void* device) const;

  void* library_;
  bool is_initialized_ = false;
  std::vector<void*> devices_;
};

}  // namespace sweep
