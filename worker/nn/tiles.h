#pragma once

#include <cstddef>
#include <functional>

namespace worker {

// Sets how many threads large matrix products may use. The default is one.
void set_thread_count(int count);

// Splits [0, total) into ranges of size `tile`, and calls `work(first, count)` for each with denormals
// flushed. The ranges run in parallel if `multiply_adds`, the size of the whole job, is large enough to be
// worth waking threads, and the machine is not too busy. The split does not depend on the number of threads,
// so neither does the result. `work` must not throw.
void for_each_tile(std::size_t total, std::size_t tile, std::size_t multiply_adds,
                   const std::function<void(std::size_t first, std::size_t count)>& work);

// Makes this thread treat denormal numbers as zero until the end of the scope. Adam's moments for a dead unit
// decay into that range, where many processors are a hundred times slower.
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
