#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "orchestrator/platform/process_table.h"

namespace sweep::guardian {

// Checks a tree of processes against the sweep's `memory`, using about 1% of a core.
class MemoryLimit {
 public:
  using ListProcesses = std::function<std::vector<ProcessInfo>()>;

  explicit MemoryLimit(std::optional<std::int64_t> bytes);

  // On the monotonic clock. Infinite if there is no limit.
  Seconds next_check_at() const { return next_check_at_; }
  // Whether the processes use more than the limit. Before the next check is due, it measures nothing and
  // returns false.
  bool is_exceeded(const ListProcesses& list);

  // The most that a check has seen. Checks measure exactly only near the limit, so it may be 0.
  std::int64_t peak_bytes() const { return peak_bytes_; }

 private:
  std::int64_t measure(const std::vector<ProcessInfo>& tree) const;

  std::int64_t limit_;
  Seconds next_check_at_;
  std::int64_t peak_bytes_ = 0;
};

}  // namespace sweep::guardian
