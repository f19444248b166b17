#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "orchestrator/ingest/epoch_clock.h"
#include "orchestrator/ingest/parsed_line.h"
#include "orchestrator/model/events.h"

namespace sweep {

// The maximum number of different metrics that one attempt may report, besides the objective.
inline constexpr std::size_t kMaxMetrics = 1000;

// Assigns the parsed lines of one attempt to epochs, and turns them into reports. Lines are either tagged
// (`@sweep {...}`) or free text. `now` is always the time since the attempt started.
class EpochTracker {
 public:
  // `numbering` and `earlier_epochs` come from the trial's earlier attempts.
  EpochTracker(Numbering numbering, std::int64_t earlier_epochs, std::string objective)
      : objective_(std::move(objective)), numbering_(numbering), earlier_epochs_(earlier_epochs) {}

  // Free text is parsed only until a tagged line names an epoch.
  bool wants_free_text() const {
    return numbering_ != Numbering::kFromOne && numbering_ != Numbering::kFromZero;
  }
  // Whether each tagged line counts as one epoch, because no line has named an epoch.
  bool is_counting_tagged_lines() const { return numbering_ == Numbering::kUnknown && latest_epoch_ > 0; }
  bool has_earlier_free_text_epochs() const {
    return numbering_ != Numbering::kUnknown && earlier_epochs_ > 0;
  }

  bool goes_back_to_first_epoch(const ParsedLine& tagged) const {
    return tagged.epoch && !wants_free_text() &&
           epoch_number_of(*tagged.epoch) == earlier_folds_epochs_ + 1 &&
           latest_epoch_ > earlier_folds_epochs_ + 1;
  }

  // The next epoch is the first of a fold. Free text's epochs arrive already counted on; tagged ones are
  // counted on here.
  void start_free_text_fold() { starts_fold_ = true; }
  void start_tagged_fold();

  void add_tagged(const ParsedLine& parsed, Seconds now);
  void add_free_text(const ParsedLine& parsed, Seconds now);

  // Call this when a header in free text says that this epoch begins now.
  void announce(double epoch, Seconds now);

  // Discards this attempt's epochs so far, which turned out not to be training epochs.
  void start_over();

  // Call this when the output ends. It assigns the metrics that are still waiting for an epoch.
  void finish(bool succeeded, Seconds now);

  // Returns the reports since the last call. Their lines are assumed to have arrived together.
  std::vector<EpochReport> take_reports();

  EpochClock& clock() { return clock_; }

 private:
  bool has_room(const std::vector<Metric>& metrics, const Metric& metric) const;
  void buffer_metrics(const ParsedLine& parsed);
  void set_numbering(Numbering numbering);
  std::int64_t epoch_number_of(double named_epoch) const;
  void assign_to_epoch(std::int64_t epoch, const ParsedLine& parsed, Seconds now);
  void add_without_epoch(const ParsedLine& parsed);
  EpochReport& add_report(std::int64_t epoch, std::optional<Seconds> seconds);

  std::string objective_;
  Numbering numbering_;
  std::optional<Numbering> new_numbering_;
  std::int64_t earlier_epochs_;
  std::int64_t latest_epoch_ = 0;  // 0 until this attempt reports
  std::int64_t earlier_folds_epochs_ = 0;
  bool starts_fold_ = false;
  std::optional<double> announced_epoch_;
  EpochClock clock_;
  std::vector<Metric> buffered_metrics_;  // for the next report
  std::vector<Metric> latest_metrics_;    // already reported for `latest_epoch_`
  std::vector<EpochReport> reports_;
};

}  // namespace sweep
