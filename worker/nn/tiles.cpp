#include "worker/nn/tiles.h"

#include <omp.h>

#include <algorithm>

#include "orchestrator/base/units.h"
#include "worker/nn/threading_budget.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace worker {
namespace {

// About 80 microseconds of work.
constexpr std::size_t kMinParallelMultiplyAdds = std::size_t{1} << 21U;

using Clock = ThreadingBudget::Clock;

int thread_count = 1;

Clock::duration thread_cpu_time() {
  return std::chrono::round<Clock::duration>(std::chrono::duration<double>(sweep::thread_cpu_seconds()));
}

#if defined(__x86_64__)
constexpr unsigned long kFlushBits = 0x8040;  // MXCSR: flush to zero, denormals are zero.
unsigned long read_float_control() {
  return _mm_getcsr();
}
void write_float_control(unsigned long bits) {
  _mm_setcsr(static_cast<unsigned>(bits));
}
#elif defined(__aarch64__)
constexpr unsigned long kFlushBits = 1UL << 24U;  // FPCR: flush to zero.
unsigned long read_float_control() {
  unsigned long bits = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void write_float_control(unsigned long bits) {
  __asm__ volatile("msr fpcr, %0" : : "r"(bits));
}
#else
constexpr unsigned long kFlushBits = 0;
unsigned long read_float_control() {
  return 0;
}
void write_float_control(unsigned long /*bits*/) {}
#endif

}  // namespace

void set_thread_count(int count) {
  thread_count = std::clamp(count, 1, omp_get_num_procs());
}

void for_each_tile(std::size_t total, std::size_t tile, std::size_t multiply_adds,
                   const std::function<void(std::size_t, std::size_t)>& work) {
  const auto run = [&](std::size_t first) {
    const FlushDenormals flush;
    work(first, std::min(tile, total - first));
  };
  thread_local ThreadingBudget budget;
  if (thread_count == 1 || total <= tile || multiply_adds < kMinParallelMultiplyAdds ||
      !budget.allows(Clock::now())) {
    for (std::size_t first = 0; first < total; first += tile) run(first);
    return;
  }

  const Clock::time_point start = Clock::now();
  Clock::rep work_time = 0;
#pragma omp parallel num_threads(thread_count) reduction(+ : work_time)
  {
    const Clock::duration before = thread_cpu_time();
#pragma omp for schedule(static) nowait
    for (std::size_t first = 0; first < total; first += tile) run(first);
    work_time += (thread_cpu_time() - before).count();
  }
  const Clock::time_point end = Clock::now();
  budget.record(Clock::duration(work_time) - (end - start), end);
}

FlushDenormals::FlushDenormals() : saved_(read_float_control()) {
  if ((saved_ & kFlushBits) != kFlushBits) write_float_control(saved_ | kFlushBits);
}

FlushDenormals::~FlushDenormals() {
  if ((saved_ & kFlushBits) != kFlushBits) write_float_control(saved_);
}

}  // namespace worker
