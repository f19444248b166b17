// Prints one core's peak FLOP/s, measured with a loop of nothing but multiply-adds. epoch.py builds it.

#include <algorithm>
#include <chrono>
#include <cstdio>

#if defined(__AVX512F__)
using Vector = float __attribute__((vector_size(64)));
#elif defined(__AVX__)
using Vector = float __attribute__((vector_size(32)));
#else
using Vector = float __attribute__((vector_size(16)));
#endif

int main() {
  constexpr int kChains = 12;  // independent sums, enough to hide the latency of a multiply-add
  constexpr int kSteps = 5'000'000;
  constexpr int kLanes = sizeof(Vector) / sizeof(float);
  volatile float opaque = 0.5F;  // keeps the compiler from folding or dropping the loop
  double best = 0;
  for (int round = 0; round < 20; ++round) {
    const float half = opaque;
    Vector chains[kChains] = {};
    for (Vector& chain : chains) chain += opaque;
    const auto start = std::chrono::steady_clock::now();
    for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
      for (Vector& chain : chains) chain = chain * half + half;
    }
    for (const Vector& chain : chains) {
      for (int lane = 0; lane < kLanes; ++lane) opaque = chain[lane] / 2;
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, 2.0 * kLanes * kChains * kSteps / time.count());
  }
  std::printf("%.0f\n", best);
}
