#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "worker/train/options.h"

namespace worker {

using Duration = std::chrono::duration<double>;

// True if a crash would lose enough work to justify the time that a save takes.
bool worth_saving(Duration unsaved_work, Duration cost_of_saving);

// Saves a trial's state in its folder, so that a later attempt can resume from it. Failures are printed on
// standard error and never thrown, so training continues. It does nothing if there is no trial folder.
class Checkpointer {
 public:
  // The memory in `state` must outlive this object. `data_identity` comes from `Dataset::identity`.
  Checkpointer(const Options& options, const std::string& data_identity, std::vector<std::span<float>> state);

  // Loads the state from an intact checkpoint with the same options and data. Returns the checkpoint's
  // epoch, or 0 if there is no such checkpoint.
  std::size_t restore();

  // Saves a checkpoint if one is due.
  void after_epoch(std::size_t epoch, Duration duration);

  // Deletes the checkpoint file.
  void clear() const;

 private:
  void save(std::size_t epoch);

  std::optional<std::filesystem::path> path_;
  std::optional<std::size_t> every_;
  std::string fingerprint_;
  std::vector<std::span<float>> state_;
  Duration unsaved_work_{};
  Duration cost_{};
  bool reported_failure_ = false;
};

}  // namespace worker
