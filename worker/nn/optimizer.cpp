#include "worker/nn/optimizer.h"

namespace worker {

Optimizer::Optimizer(const OptimizerSpec& spec, std::span<float> parameters)
    : spec_(spec),
      parameters_(parameters),
      state_(parameters.size() * (spec.kind == OptimizerKind::kAdam ? 2
                                  : spec.momentum > 0               ? 1
                                                                    : 0)) {}

OptimizerStep Optimizer::step(std::uint64_t number) {
  if (spec_.kind == OptimizerKind::kSgd) {
    return {parameters_.data(), state_.empty() ? nullptr : state_.data(), nullptr,
            static_cast<float>(spec_.learning_rate), static_cast<float>(spec_.momentum)};
  }
  const auto power = static_cast<double>(number);
  const double correction =
      std::sqrt(1 - std::pow(OptimizerStep::kBeta2, power)) / (1 - std::pow(OptimizerStep::kBeta1, power));
  return {parameters_.data(), state_.data(), &state_[parameters_.size()],
          static_cast<float>(spec_.learning_rate * correction)};
}

}  // namespace worker
