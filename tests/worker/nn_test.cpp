#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>

#include "worker/base/random.h"
#include "worker/nn/dropout.h"
#include "worker/nn/loss.h"
#include "worker/nn/network.h"
#include "worker/nn/threading_budget.h"
#include "worker/nn/tiles.h"
#include "worker/support.h"

namespace worker::test {
namespace {

std::vector<float> normals(std::size_t count, std::uint64_t seed) {
  RandomStream random(seed, StreamId::kRows);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.normal());
  return values;
}

void check_gradient(Activation activation, Loss loss, double dropout) {
  constexpr std::size_t kRows = 5;
  constexpr std::size_t kInputs = 4;
  constexpr float kStep = 1e-3F;
  const std::size_t outputs = loss == Loss::kCrossEntropy ? 3 : 1;
  const std::vector<float> values = normals(kRows * kInputs, 1);
  const std::vector<float> targets{0, 2, 1, 1, 0};
  const Matrix inputs{values.data(), kRows, kInputs};
  Network network({{6, 5}, activation, dropout}, kInputs, outputs, kRows, 0);
  // Randomise the biases too. Otherwise a row with every input dropped would sit on ReLU's kink.
  const std::vector<float> start = normals(network.parameters().size(), 2);
  for (std::size_t i = 0; i < start.size(); ++i) network.parameters()[i] = start[i] / 3;

  const auto mean_loss = [&] {
    return compute_loss(loss, network.forward(inputs, 1), targets, network.output_gradient()).loss / kRows;
  };
  const double here = mean_loss();
  // A plain step at rate 1 subtracts the gradient.
  network.backward(inputs, Optimizer({OptimizerKind::kSgd, 1}, network.parameters()).step(1));
  std::vector<float> gradients;
  for (std::size_t i = 0; i < start.size(); ++i)
    gradients.push_back(start[i] / 3 - std::exchange(network.parameters()[i], start[i] / 3));

  double largest = 0;
  for (std::size_t i = 0; i < start.size(); ++i) {
    float& parameter = network.parameters()[i];
    const float original = parameter;
    parameter = original + kStep;
    const double rising = (mean_loss() - here) / kStep;
    parameter = original - kStep;
    const double falling = (here - mean_loss()) / kStep;
    parameter = original;
    // A step may cross ReLU's kink, and then only the difference on the other side matches the gradient.
    const double gradient = gradients[i];
    const double nearest = std::clamp(gradient, std::min(rising, falling), std::max(rising, falling));
    EXPECT_NEAR(gradient, nearest, 5e-4) << "parameter " << i;
    largest = std::max(largest, std::abs(gradient));
  }
  EXPECT_GT(largest, 0.05);
}

TEST(Network, GradientMatchesFiniteDifferences) {
  for (std::size_t i = 0; i < kActivationNames.size(); ++i) {
    for (const Loss loss : {Loss::kCrossEntropy, Loss::kSquaredError}) {
      for (const double dropout : {0.0, 0.3}) {
        SCOPED_TRACE(testing::Message() << kActivationNames[i] << ", loss " << static_cast<int>(loss)
                                        << ", dropout " << dropout);
        check_gradient(static_cast<Activation>(i), loss, dropout);
      }
    }
  }
}

TEST(Network, StartsWithGlorotKernelsAndZeroBiases) {
  const Network network({{200}}, 100, 3, 1, 0);
  EXPECT_EQ(network.parameter_count(), 101 * 200 + 201 * 3);
  const auto [kernel, bias] = network.weights(0);
  const auto [lowest, highest] = std::minmax_element(kernel.begin(), kernel.end());
  EXPECT_NEAR(*lowest, -std::sqrt(6.0 / 300), 1e-4);
  EXPECT_NEAR(*highest, std::sqrt(6.0 / 300), 1e-4);
  EXPECT_EQ(std::count(bias.begin(), bias.end(), 0.0F), 200);
}

TEST(Network, AppliesDropoutOnlyInTrainingWithANewMaskEachStep) {
  const std::vector<float> values = normals(4, 1);
  const Matrix inputs{values.data(), 1, 4};
  Network plain({{64}}, 4, 1, 1, 0);
  Network dropping({{64}, Activation::kRelu, 0.5}, 4, 1, 1, 0);
  EXPECT_EQ(*dropping.forward(inputs).data, *plain.forward(inputs).data);
  const float first_step = *dropping.forward(inputs, 1).data;
  EXPECT_NE(first_step, *plain.forward(inputs).data);
  EXPECT_NE(first_step, *dropping.forward(inputs, 2).data);
}

TEST(Network, RejectsSizesOverItsLimits) {
  EXPECT_TRUE(contains(error_message([] { Network({{100'000, 100'000}}, 2, 2, 1, 0); }), "Use fewer units"));
  EXPECT_TRUE(contains(error_message([] { Network({{100'000}}, 2, 2, 100'000, 0); }), "--batch_size"));
}

TEST(Activation, MatchesItsDefinitionAndKeepsNan) {
  const std::vector<std::pair<double, double>> at_minus_one_and_two{{0, 2},
                                                                    {-0.2, 2},
                                                                    {-0.632121, 2},
                                                                    {-1.111331, 2.101402},
                                                                    {-0.158655, 1.954500},
                                                                    {-0.268941, 1.761594},
                                                                    {-0.761594, 0.964028},
                                                                    {0.268941, 0.880797},
                                                                    {-1, 2}};
  for (std::size_t i = 0; i < kActivationNames.size(); ++i) {
    SCOPED_TRACE(kActivationNames[i]);
    std::vector<float> values{-1, 2, NAN, -200, 200};
    std::vector<float> derivatives(values.size());
    activate(static_cast<Activation>(i), values, derivatives.data());
    EXPECT_NEAR(values[0], at_minus_one_and_two.at(i).first, 2e-6);
    EXPECT_NEAR(values[1], at_minus_one_and_two.at(i).second, 2e-6);
    EXPECT_TRUE(std::isnan(values[2]));
    EXPECT_TRUE(std::isfinite(values[3] + values[4] + derivatives[3] + derivatives[4]));
  }
}

TEST(Dropout, KeepsTheRateAndTheMeanWithIndependentMasks) {
  constexpr int kCount = 100'000;
  std::vector<float> values(kCount, 1);
  std::vector<float> derivatives(kCount, 1);
  const auto fraction_of = [&](float value) {
    return static_cast<double>(std::count(values.begin(), values.end(), value)) / kCount;
  };
  RandomStream keys(0, StreamId::kDropout);
  apply_dropout(0.2, keys.next(), values, derivatives.data());
  EXPECT_NEAR(fraction_of(0), 0.2, 0.005);
  EXPECT_NEAR(fraction_of(1.25), 0.8, 0.005);
  EXPECT_EQ(values, derivatives);
  apply_dropout(0.2, keys.next(), values, derivatives.data());
  EXPECT_NEAR(fraction_of(0), 1 - 0.8 * 0.8, 0.005);
}

TEST(Loss, CrossEntropyHoldsForLargeLogits) {
  const std::vector<float> logits{1000, 0, 5, 5};
  std::vector<float> gradient(4);
  const LossSums sum =
      compute_loss(Loss::kCrossEntropy, {logits.data(), 2, 2}, std::vector<float>{1, 0}, gradient.data());
  EXPECT_NEAR(sum.loss, 1000 + std::log(2), 1e-4);
  EXPECT_EQ(sum.metric, 1);
}

// Compares a layer with naive loops. Half of the inputs are zero, and one of those has a non-zero derivative,
// so it still needs its gradient.
void check_layer(const Kernels& kernels, std::size_t rows, std::size_t width, std::size_t units) {
  SCOPED_TRACE(testing::Message() << kernels.name << ": " << rows << " x " << width << " x " << units);
  Dense dense(width, units, kCacheLineFloats, kernels);
  std::vector<float> values = normals(rows * width, 1);
  for (float& value : values) value = std::max(value, 0.0F);
  std::vector<float> derivatives = values;
  values[0] = 0;
  derivatives[0] = 1;
  const std::vector<float> before = normals(dense.end(), 2);
  Floats parameters(before.begin(), before.end());
  const std::vector<float> noise = normals(rows * units, 3);
  Floats outputs(rows * dense.stride());
  Floats gradient(outputs.size());
  for (std::size_t i = 0; i < noise.size(); ++i) gradient[i / units * dense.stride() + i % units] = noise[i];
  std::vector<float> input_gradient(values.size());

  const Matrix inputs{values.data(), rows, width};
  dense.forward(inputs, derivatives.data(), parameters.data(), outputs.data());
  dense.backward(inputs, {gradient.data(), input_gradient.data(),
                          Optimizer({OptimizerKind::kSgd, 1}, parameters).step(1)});

  std::vector<float> expected_parameters = before;
  std::vector<float> expected_gradient(values.size());
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t unit = 0; unit < units; ++unit) {
      const float derivative = noise[row * units + unit];
      float sum = before[dense.position(width, unit)];
      expected_parameters[dense.position(width, unit)] -= derivative;
      for (std::size_t input = 0, cell = row * width; input < width; ++input, ++cell) {
        const std::size_t position = dense.position(input, unit);
        sum += values[cell] * before[position];
        expected_parameters[position] -= values[cell] * derivative;
        if (derivatives[cell] != 0) expected_gradient[cell] += before[position] * derivative;
      }
      ASSERT_NEAR(outputs[row * dense.stride() + unit], sum, 1e-4);
    }
  }
  EXPECT_THAT(parameters, testing::Pointwise(testing::FloatNear(1e-4), expected_parameters));
  EXPECT_THAT(input_gradient, testing::Pointwise(testing::FloatNear(1e-4), expected_gradient));
}

TEST(Dense, MatchesNaiveLoopsOnEveryInstructionSet) {
  for (const Kernels& kernels : supported_kernels()) {
    check_layer(kernels, 1, 1, 1);
    check_layer(kernels, 32, 64, 32);
    check_layer(kernels, 70, 67, 128 + 112 - 3);  // every width of strip, and partial masks
  }
}

TEST(Tiles, FlushDenormalsOnEveryThreadAndOnlyInside) {
#if !defined(__x86_64__) && !defined(__aarch64__)
  GTEST_SKIP() << "denormals are flushed on x86-64 and aarch64 only";
#endif
  const volatile float tiny = 1e-30F;
  std::vector<float> products(4, 1);
  set_thread_count(2);
  for_each_tile(4, 1, SIZE_MAX, [&](std::size_t first, std::size_t) { products[first] = tiny * 1e-10F; });
  set_thread_count(1);
  for (const float product : products) EXPECT_TRUE(product == 0);
  EXPECT_GT(tiny * 1e-10F, 0);
}

TEST(ThreadingBudget, ToleratesOneDelayButPausesWhileThreadsLoseTime) {
  using namespace std::chrono_literals;
  const ThreadingBudget::Clock::time_point now(1h);
  ThreadingBudget budget;
  budget.record(1h, now);
  budget.record(-8ms, now);
  EXPECT_TRUE(budget.allows(now));
  budget.record(-8ms, now);
  EXPECT_FALSE(budget.allows(now + 100ms));
  EXPECT_TRUE(budget.allows(now + 1s));
  budget.record(-1h, now);
  EXPECT_TRUE(budget.allows(now + 2s));
}

// Reads one line of the file that record_keras_optimizers.py writes. The result is empty if there is none.
std::vector<float> keras_values(const std::string& name, int step, const std::string& kind) {
  const std::string label = name + " " + std::to_string(step) + " " + kind;
  std::ifstream file(WORKER_KERAS_RECORDING);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(label)) continue;
    std::istringstream numbers(line.substr(label.size()));
    return {std::istream_iterator<float>(numbers), std::istream_iterator<float>()};
  }
  return {};
}

// Replays the gradients of a recorded case, and expects Keras's weights after each step.
void expect_same_steps_as_keras(const std::string& name, const OptimizerSpec& spec, float tolerance) {
  constexpr std::size_t kWeights = 9;
  constexpr int kSteps = 6;
  std::vector<float> weights = keras_values(name, 0, "weights");
  ASSERT_EQ(weights.size(), kWeights) << name;
  Optimizer optimizer(spec, weights);
  for (int step = 1; step <= kSteps; ++step) {
    SCOPED_TRACE(testing::Message() << name << ", step " << step);
    const std::vector<float> gradient = keras_values(name, step, "gradient");
    ASSERT_EQ(gradient.size(), kWeights);
    // The kernels apply a step in several parts, so do that here too.
    optimizer.step(step).apply<4>(0, gradient.data());
    optimizer.step(step).apply<kWeights - 4>(4, &gradient[4]);
    EXPECT_THAT(weights,
                testing::Pointwise(testing::FloatNear(tolerance), keras_values(name, step, "weights")));
  }
}

TEST(Optimizer, AdamMatchesKeras) {
  // Keras computes the bias correction in float32 and the worker in double, so each step differs by about
  // 7e-6 of its size. Six steps add up to 3.2e-6.
  constexpr float kTolerance = 5e-6F;
  expect_same_steps_as_keras("adam", {OptimizerKind::kAdam, 0.1}, kTolerance);
  expect_same_steps_as_keras("adam_tiny_gradients", {OptimizerKind::kAdam, 0.1}, kTolerance);
}

TEST(Optimizer, SgdMatchesKeras) {
  expect_same_steps_as_keras("sgd", {OptimizerKind::kSgd, 0.1}, 1e-6F);
  expect_same_steps_as_keras("sgd_momentum", {OptimizerKind::kSgd, 0.1, 0.9}, 1e-6F);
}

}  // namespace
}  // namespace worker::test
