#include "orchestrator/platform/sensors/nvml.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <span>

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
// Every version of nvmlProcessInfo_t begins with these.
struct NvmlProcessHead {
  unsigned pid;
  unsigned long long bytes;
};
constexpr std::size_t kUsualEntrySize = 24;
constexpr std::size_t kLargestEntrySize = 32;

std::vector<GpuProcess> read_entries(const std::vector<char>& buffer, std::size_t count,
                                     std::size_t entry_size) {
  std::vector<GpuProcess> processes(count);
  for (std::size_t i = 0; i < count; ++i) {
    NvmlProcessHead head{};
    std::memcpy(&head, &buffer[i * entry_size], sizeof head);
    processes[i] = {static_cast<pid_t>(head.pid),
                    head.bytes == ULLONG_MAX ? NAN : static_cast<double>(head.bytes)};
  }
  return processes;
}

// Drivers 535.43 to 535.86 added a field without giving the function a new name. The buffer was zeroed, so
// their larger entries show as data beyond the usual end, or as a process with no pid.
std::size_t measure_entry_size(const std::vector<char>& buffer, std::size_t count) {
  const auto has_all_pids = [&](std::size_t size) {
    return std::ranges::count(read_entries(buffer, count, size), 0, &GpuProcess::pid) == 0;
  };
  const auto excess = std::span(buffer).first(count * kLargestEntrySize).subspan(count * kUsualEntrySize);
  const bool is_large = std::ranges::any_of(excess, [](char byte) { return byte != 0; }) ||
                        (!has_all_pids(kUsualEntrySize) && has_all_pids(kLargestEntrySize));
  return is_large ? kLargestEntrySize : kUsualEntrySize;
}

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
  // The oldest drivers have only the name without a suffix.
  for (const std::string suffix : {"_v3", "_v2", ""}) {
    const std::string function = "nvmlDeviceGetComputeRunningProcesses" + suffix;
    for (const unsigned capacity : {64U, 4096U}) {
      std::vector<char> buffer(capacity * kLargestEntrySize);
      unsigned count = capacity;
      const int status = call(function.c_str(), device, &count, static_cast<void*>(buffer.data()));
      if (status == kInsufficientSize) continue;
      if (status != kSuccess) break;
      count = std::min(count, capacity);
      return read_entries(buffer, count,
                          suffix.empty() ? sizeof(NvmlProcessHead) : measure_entry_size(buffer, count));
    }
  }
  return std::nullopt;
}

}  // namespace sweep
