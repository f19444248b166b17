#include "orchestrator/config/sweep_file.h"

#include "orchestrator/base/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace sweep;
  try {
    const SweepSpec spec = load_sweep({"/nowhere/s.yaml", {data, size}}, Purpose::kPlan).spec;
    // A stored point must be found again, or resuming would run it twice.
    const Space& space = spec.space;
    if (!space.size()) return 0;
    for (const std::int64_t start : {std::int64_t{0}, *space.positions() / 2, *space.positions() - 1}) {
      const auto position = space.first_position_from(start);
      if (position && !space.locate(space.point_at(space.coordinates_at(*position)))) std::abort();
    }
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
