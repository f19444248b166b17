#include "orchestrator/search/grid_sampler.h"

namespace sweep {

std::optional<Proposal> GridSampler::next() {
  for (; next_taken_ < taken_.size() && taken_[next_taken_] == position_; ++next_taken_) ++position_;
  if (position_ == space_.size()) return std::nullopt;
  const std::int64_t position = position_++;
  return Proposal{position, space_.at(position)};
}

}  // namespace sweep
