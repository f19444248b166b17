#include "orchestrator/telemetry/gpus.h"

#include <dlfcn.h>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

unsigned count_nvidia_devices() {
  constexpr int kSuccess = 0;
  // Never unloaded: the driver may leave threads behind.
  void* library = ::dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return 0;
  const auto initialize = reinterpret_cast<int (*)()>(::dlsym(library, "nvmlInit_v2"));
  const auto get_count = reinterpret_cast<int (*)(unsigned*)>(::dlsym(library, "nvmlDeviceGetCount_v2"));
  const auto shut_down = reinterpret_cast<int (*)()>(::dlsym(library, "nvmlShutdown"));
  const auto get_handle =
      reinterpret_cast<int (*)(unsigned, void**)>(::dlsym(library, "nvmlDeviceGetHandleByIndex_v2"));
  if (initialize == nullptr || get_count == nullptr || get_handle == nullptr || shut_down == nullptr ||
      initialize() != kSuccess)
    return 0;
  unsigned count = 0;
  if (get_count(&count) != kSuccess) count = 0;
  // The count includes devices that we may not use, which CUDA leaves out of its numbering.
  unsigned usable = 0;
  for (unsigned index = 0; index < count; ++index) {
    void* device = nullptr;
    if (get_handle(index, &device) == kSuccess) ++usable;
  }
  shut_down();
  return usable;
}

}  // namespace

std::vector<std::string> visible_gpus(const Variables& variables) {
  std::vector<std::string> devices;
  if (const auto listed = effective_variable(variables, "CUDA_VISIBLE_DEVICES")) {
    for (std::string_view entry : split(*listed, ',')) {
      entry = trim(entry);
      // CUDA stops at the first entry that names no device, such as -1 or Slurm's NoDevFiles.
      const bool is_index = !entry.empty() && entry.find_first_not_of("0123456789") == std::string_view::npos;
      if (!is_index && !entry.starts_with("GPU-") && !entry.starts_with("MIG-")) break;
      devices.emplace_back(entry);
    }
  } else {
    for (unsigned index = 0, count = count_nvidia_devices(); index < count; ++index)
      devices.push_back(std::to_string(index));
  }
  return devices;
}

}  // namespace sweep
