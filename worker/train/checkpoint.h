#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "worker/train/options.h"

namespace worker {

using Seconds = std::chrono::duration<double>;

// Whether the work that a crash would lose is worth the time that saving takes.
bool worth_saving(Seconds unsaved_work, Seconds cost_of_saving);

// Saves a trial's state in its folder, so that a later attempt can go on from there. Faults are reported
// on standard error and never thrown: training goes on without. Does nothing when there is no trial folder.
class Checkpoints {
 public:
  // `state` must outlive this. `data_identity` is the dataset's.
  Checkpoints(const Options& options, const std::string& data_identity, std::vector<std::span<float>> state);

  // Fills the state from a sound checkpoint of this very training. Returns its epoch, or else 0.
  std::size_t restore();

  // Saves when it is due.
  void after_epoch(std::size_t epoch, Seconds duration);

  void clear() const;

 private:
  void save(std::size_t epoch);

  std::optional<std::filesystem::path> path_;
  std::optional<std::size_t> every_;
  std::string fingerprint_;
  std::vector<std::span<float>> state_;
  Seconds unsaved_work_{};
  Seconds cost_{};
  bool told_of_fault_ = false;
};

}  // namespace worker
