#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

// Works out how long each epoch of one attempt took. It uses, in order of preference:
// - The exact time that the trial reports.
// - Our own clock, from the epoch's header or else from the end of the previous epoch.
// - A coarse printed time, such as Keras's whole seconds, when buffered output makes our clock wrong.
//
// A duration is NaN if our own delays could have changed it by more than a tenth, and by more than 30 ms.
class EpochClock {
 public:
  using Corrections = std::vector<std::pair<std::int64_t, Seconds>>;  // epochs and their new durations

  // Call this when a header announces an epoch.
  void mark_beginning(Seconds now);
  // Call this whenever output arrives. It helps to find the end of start-up.
  void note_output(Seconds now);

  // The next chunk of output may have been written up to `delay` before its time. If it `fills_pipe`, the
  // trial may have been blocked for that long after writing it.
  void note_delay(Seconds delay, bool fills_pipe);

  Seconds delay() const { return delay_; }

  // For a saved log, whose timestamps are the only clock.
  void prefer_printed_times() { prefers_printed_times_ = true; }

  // The trial was suspended, so its own clock overstates the epoch in progress.
  void note_suspension() { was_suspended_ = true; }

  // Call `begin` for the first line of an epoch, and `extend` for each later one. They return the epoch's
  // duration so far. Nullopt means that it is unchanged.
  Seconds begin(std::int64_t epoch, const ParsedLine& parsed, Seconds now);
  std::optional<Seconds> extend(const ParsedLine& parsed, Seconds now);
  void forget_epochs();

  // Returns better durations for epochs that already have one. Call it after each chunk of output.
  Corrections take_corrections();

  // When the first epoch began, if the output shows it.
  std::optional<Seconds> startup() const { return startup_; }

  // Like `startup`. If that is unknown, it returns the time until the first epoch ended, minus the second
  // epoch's duration.
  Seconds likely_startup() const { return startup_.value_or(first_excess_); }

 private:
  Seconds measure(const ParsedLine& parsed, Seconds now);
  void estimate_startup(Seconds second_epoch);

  std::int64_t epochs_ = 0;
  std::int64_t latest_epoch_ = 0;
  std::optional<Seconds> header_time_;
  Seconds began_ = 0;
  Seconds ended_ = 0;
  bool uses_printed_time_ = false;
  bool was_suspended_ = false;
  bool prefers_printed_times_ = false;

  // The delays of the current chunk, and of those that gave `header_time_`, `began_` and `ended_`.
  Seconds delay_ = 0;
  Seconds header_delay_ = 0;
  Seconds began_delay_ = 0;
  Seconds ended_delay_ = 0;
  // How long the trial may have been blocked: after the current chunk, since `ended_`, and in the latest
  // epoch.
  Seconds blocked_after_chunk_ = 0;
  Seconds blocked_since_end_ = 0;
  Seconds blocked_in_epoch_ = 0;

  std::int64_t first_epoch_ = 0;
  Seconds first_ended_ = 0;
  bool is_first_timed_ = true;
  std::vector<Seconds> early_output_times_;
  std::optional<Seconds> startup_;
  Seconds first_excess_ = 0;

  // The epochs in the current chunk of output that our own clock timed, and when the first of them began.
  std::vector<std::int64_t> measured_in_read_;
  Seconds read_began_ = 0;
  Seconds read_error_ = 0;  // how far the time from `read_began_` to `ended_` may be off
  Corrections corrections_;
};

}  // namespace sweep
