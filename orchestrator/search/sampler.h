#pragma once

#include <cstdint>
#include <optional>

#include "orchestrator/model/space.h"

namespace sweep {

struct Proposal {
  std::int64_t position = 0;
  Point point;
};

// Chooses the points to try. Does no I/O, and never proposes a point that a stored trial has.
class Sampler {
 public:
  virtual ~Sampler() = default;

  // Nothing once the space is used up.
  virtual std::optional<Proposal> next() = 0;
};

}  // namespace sweep
