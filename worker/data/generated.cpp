#include "worker/data/generated.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "worker/base/error.h"
#include "worker/base/random.h"
#include "worker/data/table.h"

namespace worker {
namespace {

using std::numbers::pi;

struct SetGenerator {
  std::size_t classes;  // 0 for regression.
  std::size_t min_features;
  std::size_t default_features;
  // Fills one row and returns its target.
  std::function<double(std::span<double> row, RandomStream& random)> draw;
};

// Interleaved arms in the first two features; any others are noise.
SetGenerator spirals() {
  constexpr std::size_t kArms = 3;
  constexpr double kTurns = 1.1;
  constexpr double kNoise = 0.04;
  return {kArms, 2, 2, [](std::span<double> row, RandomStream& random) {
            const auto arm = static_cast<double>(random.next() % kArms);
            const double radius = 0.1 + 0.9 * random.uniform();
            const double angle = 2 * pi * (kTurns * radius + arm / kArms);
            for (double& value : row) value = kNoise * random.normal();
            row[0] += radius * std::cos(angle);
            row[1] += radius * std::sin(angle);
            return arm;
          }};
}

// Each class is several Gaussian clusters, which overlap about as much in any number of features.
SetGenerator blobs(std::uint64_t seed) {
  constexpr std::size_t kClasses = 10;
  constexpr std::size_t kClusters = 4 * kClasses;
  constexpr double kDistanceFromOrigin = 4;
  return {kClasses, 1, 64, [seed](std::span<double> row, RandomStream& random) {
            const std::size_t cluster = random.next() % kClusters;
            const double half_width = kDistanceFromOrigin * std::sqrt(3 / static_cast<double>(row.size()));
            RandomStream centre(seed, StreamId::kClusters, cluster);
            for (double& value : row) value = half_width * (2 * centre.uniform() - 1) + random.normal();
            return static_cast<double>(cluster % kClasses);
          }};
}

// Friedman's first regression problem: five features matter, and the noise has standard deviation 1.
SetGenerator friedman() {
  return {0, 5, 10, [](std::span<double> row, RandomStream& random) {
            for (double& value : row) value = random.uniform();
            return 10 * std::sin(pi * row[0] * row[1]) + 20 * (row[2] - 0.5) * (row[2] - 0.5) + 10 * row[3] +
                   5 * row[4] + random.normal();
          }};
}

SetGenerator generator_for(const DataSpec& spec) {
  if (spec.source == "spirals") return spirals();
  return spec.source == "blobs" ? blobs(spec.seed) : friedman();
}

}  // namespace

SharedBytes generate(const DataSpec& spec, std::size_t rows) {
  const SetGenerator generator = generator_for(spec);
  const Task task = generator.classes > 0 ? Task::kClassification : Task::kRegression;
  if (spec.task != Task::kAuto && spec.task != task) {
    throw InputError("{} is a {} set. Leave out --task", spec.source,
                     kTaskNames[static_cast<std::size_t>(task)]);
  }
  const std::size_t width = spec.features.value_or(generator.default_features);
  if (width < generator.min_features) {
    throw InputError("{} needs --features={} or more", spec.source, generator.min_features);
  }
  if (rows * width > kMaxNumbers) {
    throw InputError("{} rows of {} features are over the limit of {} numbers. Lower --train_size", rows,
                     width, kMaxNumbers);
  }

  std::vector<double> numbers(rows * width);
  std::vector<double> targets(rows);
  RandomStream random(spec.seed, StreamId::kRows);
  for (std::size_t row = 0; row < rows; ++row)
    targets[row] = generator.draw({&numbers[row * width], width}, random);

  Table table{.width = width, .target = {"y"}, .numbers = numbers, .targets = targets};
  for (std::size_t i = 0; i < generator.classes; ++i) table.target.categories.push_back(std::to_string(i));
  return pack(table);
}

}  // namespace worker
