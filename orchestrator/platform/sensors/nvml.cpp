#include "orchestrator/platform/sensors/nvml.h"

#include <dlfcn.h>

#include <array>
#include <climits>

namespace sweep {
namespace {

// These constants and structs must match nvml.h.
constexpr int kSuccess = 0;
constexpr int kInsufficientSize = 7;
constexpr int kFunctionNotFound = 13;
constexpr int kMultiprocessorClock = 1;
constexpr int kDieTemperature = 0;
constexpr unsigned kUuidSize = 96;

struct NvmlMemory {
  unsigned long long total, free, used;
};
struct NvmlUtilization {
  unsigned gpu, memory;
};
struct NvmlProcessInfo {
  unsigned pid;
  unsigned long long bytes;
  unsigned gpu_instance, compute_instance;
};

}  // namespace

template <typename... Arguments>
int Nvml::call(const char* function, Arguments... arguments) const {
  void* address = library_ == nullptr ? nullptr : ::dlsym(library_, function);
  return address == nullptr ? kFunctionNotFound
                            : reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
}

// The library is never unloaded, because the driver may leave threads running.
Nvml::Nvml(const std::string& library) : library_(::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  is_initialized_ = call("nvmlInit_v2") == kSuccess;
  unsigned count = 0;
  if (!is_initialized_ || call("nvmlDeviceGetCount_v2", &count) != kSuccess) return;
  for (unsigned index = 0; index < count; ++index) {
    void* device = nullptr;
    if (call("nvmlDeviceGetHandleByIndex_v2", index, &device) == kSuccess) devices_.push_back(device);
  }
}

Nvml::~Nvml() {
  if (is_initialized_) call("nvmlShutdown");
}

std::vector<GpuState> Nvml::read() const {
  std::vector<GpuState> states;
  for (void* device : devices_) {
    GpuState& state = states.emplace_back();
    std::array<char, kUuidSize> uuid{};
    if (call("nvmlDeviceGetUUID", device, uuid.data(), kUuidSize) == kSuccess) state.uuid = uuid.data();
    NvmlMemory memory{};
    if (call("nvmlDeviceGetMemoryInfo", device, &memory) == kSuccess)
      state.memory_bytes = static_cast<double>(memory.used);
    NvmlUtilization percent{};
    if (call("nvmlDeviceGetUtilizationRates", device, &percent) == kSuccess) state.use = percent.gpu / 100.0;
    unsigned value = 0;
    if (call("nvmlDeviceGetClockInfo", device, kMultiprocessorClock, &value) == kSuccess) state.mhz = value;
    if (call("nvmlDeviceGetPowerUsage", device, &value) == kSuccess) state.watts = value / 1000.0;
    if (call("nvmlDeviceGetTemperature", device, kDieTemperature, &value) == kSuccess) state.celsius = value;
    unsigned long long reasons = 0;
    if (call("nvmlDeviceGetCurrentClocksEventReasons", device, &reasons) == kSuccess ||
        call("nvmlDeviceGetCurrentClocksThrottleReasons", device, &reasons) == kSuccess) {
      state.reasons = static_cast<double>(reasons & UINT_MAX);
    }
    state.processes = processes_on(device);
  }
  return states;
}

std::optional<std::vector<GpuProcess>> Nvml::processes_on(void* device) const {
  for (const char* function :
       {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetComputeRunningProcesses_v2"}) {
    for (const unsigned capacity : {64U, 4096U}) {
      std::vector<NvmlProcessInfo> entries(capacity);
      unsigned count = capacity;
      const int status = call(function, device, &count, entries.data());
      if (status == kInsufficientSize) continue;
      if (status != kSuccess) break;
      std::vector<GpuProcess> processes;
      for (unsigned i = 0; i < count && i < capacity; ++i) {
        processes.push_back({static_cast<pid_t>(entries[i].pid),
                             entries[i].bytes == ULLONG_MAX ? NAN : static_cast<double>(entries[i].bytes)});
      }
      return processes;
    }
  }
  return std::nullopt;
}

}  // namespace sweep
