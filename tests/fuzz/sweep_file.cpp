#include "orchestrator/config/sweep_file.h"

#include "orchestrator/base/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace sweep;
  try {
    const SweepSpec spec = load_sweep({"/nowhere/s.yaml", {data, size}}, Purpose::kPlan).spec;
    // A stored point must be found again, or resuming would run it twice.
    if (const auto count = spec.space.size(); count > 0) {
      for (const std::int64_t position : {std::int64_t{0}, *count / 2, *count - 1}) {
        if (!spec.space.locate(spec.space.point_at(spec.space.place_at(position)))) std::abort();
      }
    }
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
