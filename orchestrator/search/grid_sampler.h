#pragma once

#include <vector>

#include "orchestrator/search/sampler.h"

namespace sweep {

// Walks a grid in the file's order.
class GridSampler : public Sampler {
 public:
  // `space` must outlive the sampler; `taken` is ascending.
  GridSampler(const Space& space, std::vector<std::int64_t> taken)
      : space_(space), taken_(std::move(taken)) {}

  std::optional<Proposal> next() override;

 private:
  const Space& space_;
  std::vector<std::int64_t> taken_;
  std::size_t next_taken_ = 0;
  std::int64_t position_ = 0;
};

}  // namespace sweep
