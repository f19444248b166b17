#include "worker/train/checkpoint.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "worker/base/bytes.h"
#include "worker/base/checksummed_file.h"
#include "worker/base/error.h"
#include "worker/base/files.h"
#include "worker/base/hash.h"
#include "worker/base/text.h"

namespace worker {
namespace {

// Increase this when the file's layout or the arithmetic of training changes.
constexpr int kCheckpointFormat = 2;
constexpr std::string_view kFileName = "sweep-worker.checkpoint";
constexpr Duration kMinUnsavedWork{10};
constexpr double kMaxFractionOfTimeSaving = 0.02;
// Used to estimate the cost of a save until one has been timed.
constexpr double kAssumedBytesPerSecond = 100e6;

std::string fingerprint(const TrainingSpec& spec, const std::string& data_identity) {
  const std::string settings = fmt::format(
      "{} {} {} {} {} {} {} {} {} {};", kCheckpointFormat, data_identity,
      static_cast<int>(spec.network.activation), spec.network.dropout, static_cast<int>(spec.optimizer.kind),
      spec.optimizer.learning_rate, spec.optimizer.momentum, spec.batch_size, spec.epochs, spec.seed);
  return Hasher().add(settings).add(bytes_of(spec.network.units)).hex();
}

std::size_t size_in_bytes(const std::vector<std::span<float>>& state) {
  std::size_t size = 0;
  for (const std::span<float> part : state) size += part.size_bytes();
  return size;
}

}  // namespace

bool worth_saving(Duration unsaved_work, Duration cost_of_saving) {
  return unsaved_work >= std::max(kMinUnsavedWork, cost_of_saving / kMaxFractionOfTimeSaving);
}

Checkpointer::Checkpointer(const Options& options, const std::string& data_identity,
                           std::vector<std::span<float>> state)
    : every_(options.checkpoint_every),
      fingerprint_(fingerprint(options.training, data_identity)),
      state_(std::move(state)),
      cost_(static_cast<double>(size_in_bytes(state_)) / kAssumedBytesPerSecond) {
  if (options.trial_folder) {
    path_ = *options.trial_folder / kFileName;
  } else if (every_ > 0U) {
    print_message("--checkpoint_every has no effect: checkpoints go to SWEEP_TRIAL_DIR, which is not set");
  }
}

// The file holds the fingerprint, the epoch and the state, in that order.
std::size_t Checkpointer::restore() {
  if (!path_) return 0;
  remove_temporaries(path_->parent_path(), kFileName);
  if (std::error_code ignored; !std::filesystem::exists(*path_, ignored)) return 0;

  std::size_t epoch = 0;
  const std::optional<SharedBytes> saved = map_checksummed(*path_);
  if (!saved || !saved->bytes.starts_with(fingerprint_) ||
      saved->bytes.size() != fingerprint_.size() + sizeof epoch + size_in_bytes(state_)) {
    print_message(
        fmt::format("starting from epoch 1: {} {}", path_->string(),
                    saved ? "is from other flags or other data, or another release" : "is damaged"));
    return 0;
  }
  const char* next = saved->bytes.data() + fingerprint_.size();
  std::memcpy(&epoch, next, sizeof epoch);
  next += sizeof epoch;
  for (const std::span<float> part : state_) {
    std::copy_n(next, part.size_bytes(), reinterpret_cast<char*>(part.data()));
    next += part.size_bytes();
  }
  print_message(fmt::format("resuming after epoch {}", epoch));
  return epoch;
}

void Checkpointer::after_epoch(std::size_t epoch, Duration duration) {
  unsaved_work_ += duration;
  const bool due = every_ ? *every_ > 0 && epoch % *every_ == 0 : worth_saving(unsaved_work_, cost_);
  if (!path_ || !due) return;
  const auto start = std::chrono::steady_clock::now();
  save(epoch);
  cost_ = std::chrono::steady_clock::now() - start;
  unsaved_work_ = {};
}

void Checkpointer::clear() const {
  if (std::error_code ignored; path_) std::filesystem::remove(*path_, ignored);
}

void Checkpointer::save(std::size_t epoch) {
  std::vector<std::string_view> parts{fingerprint_, bytes_of(std::span(&epoch, 1))};
  for (const std::span<float> part : state_) parts.push_back(bytes_of(part));
  try {
    write_checksummed(*path_, parts);
  } catch (const EnvironmentError& error) {
    if (!std::exchange(reported_failure_, true))
      print_message(fmt::format("continuing without a checkpoint: {}", error.what()));
  }
}

}  // namespace worker
