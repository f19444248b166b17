#include "worker/data/dataset.h"

#include <algorithm>
#include <cmath>

#include "worker/base/error.h"
#include "worker/base/vectorise.h"
#include "worker/data/spec.h"

namespace worker {
namespace {

constexpr float kMaxPixelValue = 255;

WORKER_VECTORISED void scale_pixels(const std::uint8_t* pixels, float* inputs, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) inputs[i] = static_cast<float>(pixels[i]) / kMaxPixelValue;
}

WORKER_VECTORISED void scale_numbers(const double* cells, const Scaling* scalings, float* inputs,
                                     std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    inputs[i] = static_cast<float>((cells[i] - scalings[i].offset) / scalings[i].scale);
  }
}

template <typename Cell>
WORKER_INLINE void prefetch(const Cell* cells, std::size_t count) {
  constexpr std::size_t kCellsPerLine = 64 / sizeof(Cell);
  for (std::size_t i = 0; i < count; i += kCellsPerLine) __builtin_prefetch(cells + i, 0, 2);
}

// Computes each column's mean and standard deviation over `rows` by Welford's method. A constant column
// keeps a scale of 1.
std::vector<Scaling> fit_scalings(std::span<const double> cells, std::size_t width,
                                  std::span<const std::uint32_t> rows) {
  std::vector<Scaling> scalings(width);
  std::vector<double> squares(width);
  double count = 0;
  for (const std::size_t row : rows) {
    const double weight = 1 / ++count;
    for (std::size_t i = 0; i < width; ++i) {
      const double value = cells[row * width + i];
      const double step = value - scalings[i].offset;
      scalings[i].offset += step * weight;
      squares[i] += step * (value - scalings[i].offset);
    }
  }
  for (std::size_t i = 0; i < width; ++i) {
    if (!std::isfinite(squares[i]))
      throw InputError("the data holds numbers too large to scale (over 1e150)");
    if (squares[i] / count > 0) scalings[i].scale = std::sqrt(squares[i] / count);
  }
  return scalings;
}

}  // namespace

Dataset::Dataset(Table table, Split split, std::string identity)
    : table_(std::move(table)), split_(std::move(split)), identity_(std::move(identity)) {
  if (!has_classes()) target_scaling_ = fit_scalings(table_.targets, 1, split_.train).front();
  if (!table_.pixels.empty()) {
    input_scalings_.assign(table_.width, {0, kMaxPixelValue});
    return;
  }
  const std::vector<Scaling> fitted = fit_scalings(table_.numbers, table_.width, split_.train);
  for (std::size_t column = 0; column < table_.width; ++column) {
    if (category_count(column) == 0) input_scalings_.push_back(fitted[column]);
    input_scalings_.resize(input_scalings_.size() + category_count(column));
    if (input_count() > kMaxInputs) {
      throw InputError("the categories make over {} inputs. Leave out some columns with --ignore",
                       kMaxInputs);
    }
  }
}

void Dataset::gather(std::span<const std::uint32_t> rows, float* inputs, float* targets) const {
  // Shuffled rows are far apart in memory, so prefetch all of them before reading the first.
  for (const std::size_t row : rows) {
    __builtin_prefetch(&table_.targets[row]);
    table_.pixels.empty() ? prefetch(&table_.numbers[row * table_.width], table_.width)
                          : prefetch(&table_.pixels[row * table_.width], table_.width);
  }
  for (const std::size_t row : rows) {
    if (table_.pixels.empty()) {
      encode(&table_.numbers[row * table_.width], inputs);
    } else {
      scale_pixels(&table_.pixels[row * table_.width], inputs, table_.width);
    }
    inputs += input_count();
    *targets++ = static_cast<float>((table_.targets[row] - target_scaling_.offset) / target_scaling_.scale);
  }
}

std::size_t Dataset::category_count(std::size_t column) const {
  return table_.columns.empty() ? 0 : table_.columns[column].categories.size();
}

void Dataset::encode(const double* cells, float* inputs) const {
  if (table_.columns.empty()) return scale_numbers(cells, input_scalings_.data(), inputs, table_.width);
  std::size_t input = 0;
  for (std::size_t column = 0; column < table_.width; ++column) {
    if (const std::size_t categories = category_count(column)) {
      std::fill_n(inputs + input, categories, 0.0F);
      inputs[input + static_cast<std::size_t>(cells[column])] = 1;
      input += categories;
    } else {
      const Scaling& scaling = input_scalings_[input];
      inputs[input++] = static_cast<float>((cells[column] - scaling.offset) / scaling.scale);
    }
  }
}

}  // namespace worker
