#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

// Times one attempt's epochs. A stated time wins; then our clock, from the epoch's header or else from the
// end of the one before; then a coarse printed time, where our clock cannot be right.
class EpochClock {
 public:
  using Corrections = std::vector<std::pair<std::int64_t, Seconds>>;

  void mark_beginning(Seconds now) { header_time_ = now; }
  void note_output(Seconds now);

  // The trial was suspended, so its own clock overstates the epoch in progress.
  void note_suspension() { was_suspended_ = true; }

  // For the first line of an epoch, and for each later one. Nothing means no change.
  Seconds begin(std::int64_t epoch, const ParsedLine& parsed, Seconds now);
  std::optional<Seconds> extend(const ParsedLine& parsed, Seconds now);
  void forget_epochs();

  // Better times for epochs that were already given one. Call after each read.
  Corrections take_corrections();

  // When the first epoch began, if the output shows it.
  std::optional<Seconds> startup() const { return startup_; }

  // The same or, failing that, by how much the first epoch outlasted the second.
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

  std::vector<std::int64_t> measured_in_read_;
  Seconds read_began_ = 0;
  Corrections corrections_;
};

}  // namespace sweep
