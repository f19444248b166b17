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
class EpochClock {
 public:
  using Corrections = std::vector<std::pair<std::int64_t, Seconds>>;  // epochs and their new durations

  // Call this when a header announces an epoch.
  void mark_beginning(Seconds now) { header_time_ = now; }
  // Call this whenever output arrives. It helps to find the end of start-up.
  void note_output(Seconds now);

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

  std::int64_t first_epoch_ = 0;
  Seconds first_ended_ = 0;
  std::vector<Seconds> early_output_times_;
  std::optional<Seconds> startup_;
  Seconds first_excess_ = 0;

  // The epochs in the current chunk of output that our own clock timed, and when the first of them began.
  std::vector<std::int64_t> measured_in_read_;
  Seconds read_began_ = 0;
  Corrections corrections_;
};

}  // namespace sweep
