#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace worker {

enum class OptimizerKind { kAdam, kSgd };

inline constexpr std::array<std::string_view, 2> kOptimizerNames{"adam", "sgd"};

struct OptimizerSpec {
  OptimizerKind kind = OptimizerKind::kAdam;
  double learning_rate = 0.001;
  double momentum = 0;
};

// Takes the gradient piece by piece, so that the whole of it is never written to memory.
class Optimizer {
 public:
  virtual ~Optimizer() = default;

  // Steps count from 1.
  virtual void begin_step(std::uint64_t /*step*/) {}

  // Moves the parameters from `offset` on. Threads may call it at once for ranges that do not overlap.
  virtual void update(std::size_t offset, std::span<const float> gradient) = 0;

  // What it remembers between steps.
  virtual std::span<float> state() { return {}; }
};

// Follows Keras's formulas. `parameters` must outlive the optimizer.
std::unique_ptr<Optimizer> make_optimizer(const OptimizerSpec& spec, std::span<float> parameters);

}  // namespace worker
