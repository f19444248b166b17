#pragma once

#include <cstddef>
#include <functional>

namespace worker {

// How many threads large products may use. One until set.
void set_thread_count(int count);

// Cuts [0, total) into ranges of `tile` and calls `work(first, count)` for each, with denormals flushed.
// Threads share the ranges when `multiply_adds`, the size of the whole job, pays for waking them, and the
// machine is not too busy. The cut never depends on the threads, so neither does the result.
// `work` must not throw.
void for_each_tile(std::size_t total, std::size_t tile, std::size_t multiply_adds,
                   const std::function<void(std::size_t first, std::size_t count)>& work);

// While one lives, this thread treats denormal numbers as zero. Adam's averages for a dead unit decay
// into that range, where many processors are a hundred times slower.
class FlushDenormals {
 public:
  FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals();

 private:
  unsigned long saved_;
};

}  // namespace worker
