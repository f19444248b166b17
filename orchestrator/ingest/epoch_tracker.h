#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "orchestrator/ingest/epoch_clock.h"
#include "orchestrator/ingest/parsed_line.h"
#include "orchestrator/model/events.h"

namespace sweep {

// Assigns the figures of one attempt to epochs, and turns them into reports. `now` is always the time since
// the attempt started.
//
// Any source that names an epoch can begin it. But once tagged lines (`@sweep {...}`) mark the epochs, or
// while a framework's loop does, the others' figures are placed by when they arrive.
class EpochTracker {
 public:
  // `numbering` and `earlier_epochs` come from the trial's earlier attempts.
  EpochTracker(Numbering numbering, std::int64_t earlier_epochs)
      : numbering_(numbering), earlier_epochs_(earlier_epochs) {}

  // Free text is parsed only until a tagged line names an epoch.
  bool wants_free_text() const {
    return numbering_ != Numbering::kFromOne && numbering_ != Numbering::kFromZero;
  }
  // Whether each tagged line counts as one epoch, because no line has named an epoch.
  bool is_counting_tagged_lines() const {
    return numbering_ == Numbering::kUnknown && counted_tagged_lines_ > 0;
  }
  bool are_epochs_tagged() const { return !wants_free_text() || is_counting_tagged_lines(); }
  bool has_logged_epochs() const { return has_logged_epochs_; }
  bool is_in_framework_loop() const { return is_in_framework_loop_; }
  bool has_epoch_begun() const { return has_epoch_begun_; }
  bool has_framework_ended() const { return has_framework_ended_; }
  bool has_count_started_over() const { return has_count_started_over_; }
  // Whether no source has named or counted an epoch.
  bool has_no_epochs() const {
    return (latest_epoch_ == 0 || has_folds_of_steps_) && numbering_ == Numbering::kUnknown &&
           !has_logged_epochs_;
  }
  bool has_earlier_free_text_epochs() const {
    return numbering_ != Numbering::kUnknown && earlier_epochs_ > 0;
  }
  bool is_printed_from_zero() const {
    return numbering_ == Numbering::kFromZero || numbering_ == Numbering::kFreeTextFromZero;
  }
  std::int64_t latest_epoch() const { return latest_epoch_; }
  // The epoch that has, or will get, the figures that were added last. It is 0 if the attempt has shown no
  // epochs.
  std::int64_t epoch_of_latest_figures() const;

  bool goes_back_to_first_epoch(const ParsedLine& tagged) const {
    return tagged.epoch && !wants_free_text() &&
           epoch_number_of(*tagged.epoch) == earlier_folds_epochs_ + 1 &&
           latest_epoch_ > earlier_folds_epochs_ + 1;
  }

  // The next epoch is the first of a fold. Tagged epochs are then counted on here; the others arrive already
  // counted on.
  void start_fold() { starts_fold_ = has_count_started_over_ = true; }
  void start_tagged_fold();
  // The epoch of the figures that were added last is the first of a fold.
  void start_fold_at_latest_figures() {
    (reported_epoch_ ? reports_.back().starts_fold : starts_fold_) = true;
  }
  // For an attempt with no epochs: makes one of its figures so far. `score` replaces its metric's last value.
  void end_fold_of_steps(const std::optional<Metric>& score, Seconds now);

  void add_tagged(const ParsedLine& parsed, Seconds now);
  void add_free_text(const ParsedLine& parsed, Seconds now);
  // The epoch of a row or a call must count from 1.
  void add_file_row(const ParsedLine& parsed, Seconds now);
  void add_logged(std::int64_t epoch, const ParsedLine& parsed, Seconds now);

  // For figures that name no epoch. They may come just after the line of their epoch, or some time before it.
  bool belongs_to_latest_epoch(const std::vector<Metric>& metrics) const;
  void add_by_position(const std::vector<Metric>& metrics);
  void add_to_next_epoch(const std::vector<Metric>& metrics);
  // Adds them to the epoch that has begun, or else to the latest.
  void add_to_current_epoch(const std::vector<Metric>& metrics);

  // Call this when a header in free text says that this epoch begins now.
  void announce(double epoch, Seconds now);
  // Call these when a framework begins an epoch, and when its training ends.
  void begin_framework_epoch(Seconds now);
  void end_framework_loop();

  // Lets any source give this metric's value for the epoch in progress.
  void forget(const std::string& name);

  // Discards the epochs that were counted in free text, which turned out not to be training epochs.
  void discard_counted_epochs();

  // Call this when the output ends. It assigns the metrics that are still waiting for an epoch.
  void finish(bool succeeded, Seconds now);

  // Returns the reports since the last call. Their lines are assumed to have arrived together.
  std::vector<EpochReport> take_reports();

  EpochClock& clock() { return clock_; }

 private:
  void start_over();
  void set_numbering(Numbering numbering);
  std::int64_t epoch_number_of(double named_epoch) const;
  void add_line(std::optional<std::int64_t> epoch, const ParsedLine& parsed, Seconds now);
  void assign_to_epoch(std::int64_t epoch, std::vector<Metric> metrics, const ParsedLine& parsed,
                       Seconds now);
  EpochReport& add_report(std::int64_t epoch, std::vector<Metric> metrics, std::optional<Seconds> seconds);

  Numbering numbering_;
  std::optional<Numbering> new_numbering_;
  std::int64_t earlier_epochs_;
  std::int64_t latest_epoch_ = 0;  // 0 until this attempt reports
  std::int64_t earlier_folds_epochs_ = 0;
  std::int64_t counted_tagged_lines_ = 0;
  std::optional<std::int64_t> reported_epoch_;  // that of the figures that were added last, unless they wait
  bool starts_fold_ = false;
  bool has_count_started_over_ = false;
  bool has_folds_of_steps_ = false;      // each epoch so far stands for one fold of steps
  bool has_only_counted_epochs_ = true;  // we numbered the epochs so far, since no source named them
  bool has_framework_ended_ = false;
  bool has_logged_epochs_ = false;
  bool is_in_framework_loop_ = false;
  bool has_epoch_begun_ = false;  // a framework says so, and that epoch has no report yet
  std::optional<double> announced_epoch_;
  EpochClock clock_;

  std::vector<Metric> step_metrics_;     // of lines about a step, for the next line that has an epoch
  std::vector<Metric> waiting_metrics_;  // placed by position, for the next epoch that is named
  std::vector<Metric> final_metrics_;    // of rows with no epoch, for the last epoch
  std::vector<Metric> latest_metrics_;   // already reported for `latest_epoch_`
  std::vector<EpochReport> reports_;
};

}  // namespace sweep
