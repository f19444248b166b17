// A fake libnvidia-ml.so.1 for machines without a GPU. It has four devices, and denies access to the second.
// The first reports the state in the file $FAKE_GPU, which holds
//   MEBIBYTES PERCENT MHZ REASONS [PID...]
// and the others are idle. Like an older driver, it has only the old name for the throttle reasons.
// $FAKE_GPU_ENTRY_BYTES is the size of a process's entry: 24, or 32 as in driver 535.43, or 16 as in drivers
// that have only the first version of that function.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <vector>

namespace {

constexpr int kNotSupported = 3;
constexpr int kNoPermission = 4;
constexpr int kInsufficientSize = 7;
constexpr int kFunctionNotFound = 13;

struct Device {
  unsigned long long mebibytes = 0;
  unsigned percent = 0;
  unsigned mhz = 210;
  unsigned long long reasons = 1;
  std::vector<unsigned> pids;
};

struct Process {
  unsigned pid;
  unsigned long long bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
  unsigned long long protected_bytes;
};

std::size_t index_of(void* handle) {
  return reinterpret_cast<std::size_t>(handle) - 1;
}

Device state_of(void* handle) {
  Device device;
  const char* path = std::getenv("FAKE_GPU");
  if (path == nullptr || index_of(handle) != 0) return device;
  std::ifstream file(path);
  file >> device.mebibytes >> device.percent >> device.mhz >> device.reasons;
  for (unsigned pid = 0; file >> pid;) device.pids.push_back(pid);
  return device;
}

std::size_t entry_bytes() {
  const char* bytes = std::getenv("FAKE_GPU_ENTRY_BYTES");
  return bytes == nullptr ? 24 : std::strtoul(bytes, nullptr, 10);
}

int list_processes(void* handle, unsigned* count, char* entries) {
  const std::vector<unsigned> pids = state_of(handle).pids;
  const bool fits = pids.size() <= *count;
  *count = static_cast<unsigned>(pids.size());
  if (!fits) return kInsufficientSize;
  for (const unsigned pid : pids) {
    const Process process{pid, 2ULL << 30, ~0U, ~0U, 0};
    std::memcpy(entries, &process, entry_bytes());
    entries += entry_bytes();
  }
  return 0;
}

}  // namespace

extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlShutdown() {
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = 4;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** handle) {
  *handle = reinterpret_cast<void*>(std::size_t{index} + 1);
  return index == 1 ? kNoPermission : 0;
}

int nvmlDeviceGetUUID(void* handle, char* uuid, unsigned size) {
  std::snprintf(uuid, size, "GPU-%zu000aaaa-bbbb", index_of(handle));
  return 0;
}

int nvmlDeviceGetMemoryInfo(void* handle, unsigned long long* total_free_used) {
  total_free_used[0] = 16ULL << 30;
  total_free_used[2] = state_of(handle).mebibytes << 20;
  total_free_used[1] = total_free_used[0] - total_free_used[2];
  return 0;
}

int nvmlDeviceGetUtilizationRates(void* handle, unsigned* gpu_and_memory) {
  gpu_and_memory[0] = state_of(handle).percent;
  gpu_and_memory[1] = 3;
  return 0;
}

int nvmlDeviceGetClockInfo(void* handle, int clock, unsigned* mhz) {
  constexpr int kMultiprocessor = 1;
  *mhz = clock == kMultiprocessor ? state_of(handle).mhz : 5001;
  return 0;
}

int nvmlDeviceGetPowerUsage(void* handle, unsigned* milliwatts) {
  *milliwatts = 250'000;
  return index_of(handle) == 0 ? 0 : kNotSupported;
}

int nvmlDeviceGetTemperature(void*, int, unsigned* celsius) {
  *celsius = 88;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* handle, unsigned long long* reasons) {
  *reasons = state_of(handle).reasons;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* handle, unsigned* count, char* entries) {
  return entry_bytes() == 16 ? kFunctionNotFound : list_processes(handle, count, entries);
}

int nvmlDeviceGetComputeRunningProcesses(void* handle, unsigned* count, char* entries) {
  return entry_bytes() == 16 ? list_processes(handle, count, entries) : kFunctionNotFound;
}
}
