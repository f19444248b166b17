#pragma once

#include <cstdint>
#include <optional>

#include "orchestrator/ingest/keras_line.h"

namespace sweep {

// Tells the progress bars of `fit` from those of `evaluate` and `predict`, which look the same.
class KerasBars {
 public:
  enum class Role {
    kNone,            // not from `fit`, or without metrics
    kAnnouncedEpoch,  // its metrics belong to the epoch that the last header named
    kSameEpoch,       // a later frame of the epoch that was just read
    kNextEpoch,       // a new epoch without a header, as `fit(epochs=1)` prints
  };

  // Call this for each "Epoch 3/10" line.
  void on_header();

  // `redraws` is true when backspaces came before the frame, so that it continues a bar.
  Role role_of(const KerasFrame& frame, bool redraws);

 private:
  bool continues_fit_bar(const KerasFrame& frame, bool redraws);
  bool is_headerless_epoch(const KerasFrame& frame) const;

  bool has_seen_header_ = false;
  bool awaits_bar_ = false;
  bool awaits_metrics_ = false;
  std::optional<std::int64_t> fit_bar_steps_;  // the steps of the bar that is taken to be `fit`'s
  bool epoch_has_validation_ = false;
  // The bar taken for this epoch may have been from `evaluate`, so one with val_ metrics can replace it.
  bool epoch_is_guess_ = false;
  std::int64_t epochs_ = 0;
  std::int64_t epoch_steps_ = 0;
};

}  // namespace sweep
