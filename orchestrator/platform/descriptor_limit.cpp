#include "orchestrator/platform/descriptor_limit.h"

#include <sys/resource.h>

#include <algorithm>

#include "orchestrator/platform/kernel_files.h"

namespace sweep {

std::int64_t make_room_for_descriptors(std::int64_t wanted) {
  const std::int64_t in_use = std::ssize(numbered_entries("/proc/self/fd"));
  const auto needed = static_cast<rlim_t>(in_use + wanted);
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed) return wanted;
  const rlimit raised{std::min(needed, limit.rlim_max), limit.rlim_max};
  if (::setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  return static_cast<std::int64_t>(limit.rlim_cur) - in_use;
}

}  // namespace sweep
