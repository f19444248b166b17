#include "worker/train/trainer.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "worker/base/random.h"
#include "worker/nn/tiles.h"

namespace worker {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

std::span<const std::uint32_t> batch_at(std::span<const std::uint32_t> rows, std::size_t first,
                                        std::size_t size) {
  return rows.subspan(first, std::min(size, rows.size() - first));
}

}  // namespace

bool EpochResult::diverged() const {
  return !std::isfinite(train.loss) || (validation && !std::isfinite(validation->loss));
}

Trainer::Trainer(const TrainingSpec& spec, const Dataset& data)
    : data_(data),
      seed_(spec.seed),
      batch_size_(std::min(spec.batch_size, data.split().train.size())),
      network_(spec.network, data.input_count(), data.output_count(), batch_size_, spec.seed),
      optimizer_(spec.optimizer, network_.parameters()),
      inputs_(batch_size_ * data.input_count()),
      targets_(batch_size_) {}

EpochResult Trainer::run_epoch(std::size_t epoch) {
  const FlushDenormals flush;
  EpochResult result{train(epoch)};
  if (!data_.split().validation.empty())
    result.validation = result.diverged() ? Metrics{kNan, kNan} : validate();
  return result;
}

std::vector<std::span<float>> Trainer::state() {
  return {network_.parameters(), optimizer_.state()};
}

Metrics Trainer::train(std::size_t epoch) {
  std::vector<std::uint32_t> order = data_.split().train;
  RandomStream(seed_, StreamId::kShuffle, epoch).shuffle(order);
  std::uint64_t step = (epoch - 1) * ((order.size() + batch_size_ - 1) / batch_size_);
  LossSums total;
  for (std::size_t first = 0; first < order.size() && std::isfinite(total.loss); first += batch_size_) {
    total += run_batch(batch_at(order, first, batch_size_), ++step);
  }
  return mean(total, order.size());
}

Metrics Trainer::validate() {
  const std::vector<std::uint32_t>& rows = data_.split().validation;
  LossSums total;
  for (std::size_t first = 0; first < rows.size(); first += batch_size_) {
    total += run_batch(batch_at(rows, first, batch_size_), std::nullopt);
  }
  return mean(total, rows.size());
}

LossSums Trainer::run_batch(std::span<const std::uint32_t> rows, std::optional<std::uint64_t> training_step) {
  data_.gather(rows, inputs_.data(), targets_.data());
  const Matrix inputs{inputs_.data(), rows.size(), data_.input_count()};
  const LossSums batch =
      compute_loss(data_.has_classes() ? Loss::kCrossEntropy : Loss::kSquaredError,
                   network_.forward(inputs, training_step), targets_, network_.output_gradient());
  if (training_step) network_.backward(inputs, optimizer_.step(*training_step));
  return batch;
}

Metrics Trainer::mean(const LossSums& total, std::size_t rows) const {
  // The argmax of NaN outputs is still some class, so the accuracy would look real but mean nothing.
  if (!std::isfinite(total.loss)) return {total.loss, kNan};
  const double unit = data_.target_scaling().scale;
  const auto count = static_cast<double>(rows);
  return {total.loss / count * unit * unit, total.metric / count * unit};
}

}  // namespace worker
