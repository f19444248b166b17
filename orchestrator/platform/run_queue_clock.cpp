#include "orchestrator/platform/run_queue_clock.h"

#include <fcntl.h>

#include "orchestrator/platform/kernel_files.h"

namespace sweep {

RunQueueClock::RunQueueClock() : file_(try_open("/proc/self/schedstat", O_RDONLY)) {}

Seconds RunQueueClock::read() const {
  // Nanoseconds on a CPU, nanoseconds waiting for one, and the number of time slices.
  const std::vector<double> numbers = leading_numbers(read_at(file_, 0, 100));
  return numbers.size() < 2 ? 0 : numbers[1] * 1e-9;
}

}  // namespace sweep
