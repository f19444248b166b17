#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "orchestrator/model/events.h"
#include "orchestrator/output/tagged_line.h"

namespace sweep {

// Decides which epoch each reading of one attempt belongs to, and how long that epoch took.
// Times count from the attempt's start.
class EpochTracker {
 public:
  // `numbering` and `earlier_epochs` are what the trial's earlier attempts left.
  EpochTracker(Numbering numbering, std::int64_t earlier_epochs)
      : numbering_(numbering), earlier_epochs_(earlier_epochs) {}

  // Nothing while the reading waits for its epoch to end.
  std::optional<EpochReport> add(const Reading& reading, Seconds now);

  // Places the readings that no epoch's end followed.
  std::optional<EpochReport> finish(bool succeeded, Seconds now);

  // The trial was suspended, so its own clock overstates the epoch in progress.
  void note_suspension() { was_suspended_ = true; }

 private:
  std::int64_t number_of(double named_epoch);
  EpochReport begin_epoch(std::int64_t epoch, std::optional<Seconds> stated, Seconds now);
  EpochReport report(std::int64_t epoch, std::optional<Seconds> seconds);

  Numbering numbering_;
  std::optional<Numbering> new_numbering_;
  std::int64_t earlier_epochs_;
  std::int64_t latest_ = 0;  // 0 until this attempt reports
  Seconds latest_began_ = 0;
  Seconds latest_ended_ = 0;
  bool latest_time_is_stated_ = false;
  bool was_suspended_ = false;
  std::vector<Metric> waiting_;
};

}  // namespace sweep
