#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>

#include "orchestrator/ingest/keras_bars.h"
#include "orchestrator/ingest/metric_collector.h"
#include "orchestrator/ingest/metric_name_classifier.h"
#include "orchestrator/ingest/running_total.h"
#include "orchestrator/ingest/scraper.h"
#include "orchestrator/ingest/stream.h"
#include "orchestrator/ingest/table_reader.h"
#include "orchestrator/ingest/trailing_figures.h"

namespace sweep {

// Finds epochs and metrics in output that was written for people, and passes them to the collector, which
// must outlive it. If the printed epochs restart, as when `fit` is called again, it keeps counting upwards.
class FreeTextParser {
 public:
  FreeTextParser(MetricCollector& collector, MetricNameClassifier classifier, Scraper scraper,
                 bool averages_folds)
      : collector_(collector),
        tracker_(collector.tracker()),
        classifier_(std::move(classifier)),
        scraper_(std::move(scraper)),
        averages_folds_(averages_folds) {}

  void read_line(std::string_view raw_line, Stream stream, Seconds now);
  // Call it when the output ends.
  void finish(Seconds now);

 private:
  bool has_named_epoch() const { return latest_epoch_ && !is_counting_; }
  void read_keras(KerasFrame frame, bool redraws, Seconds now);
  bool scrape(std::string_view line, ParsedLine& parsed);
  ParsedLine read_best_round(std::string_view line, bool has_stopped_early);
  ParsedLine read_other(std::string_view line);
  ParsedLine without_repeats(ParsedLine row);
  ParsedLine read_prose(const std::string& line);
  bool is_in_settings_dump(std::string_view line);
  void keep_later_scores_apart(ParsedLine& parsed);
  void keep_mean_of_folds_apart(ParsedLine& parsed, std::string_view line);
  void start_fold(double printed);
  void resolve_total_time(ParsedLine& parsed, double epoch, Seconds now);
  void add_with_epoch(ParsedLine parsed, bool is_header_line, Seconds now);
  void add_without_epoch(ParsedLine parsed, Seconds now);
  void add(ParsedLine parsed, std::optional<double> epoch, Seconds now);
  void pass_on(ParsedLine parsed, Seconds now) {
    collector_.add(std::move(parsed), MetricSource::kOutput, now);
  }

  MetricCollector& collector_;
  EpochTracker& tracker_;
  MetricNameClassifier classifier_;
  Scraper scraper_;
  bool averages_folds_;
  bool first_fold_has_mean_ = false;
  KerasBars bars_;
  TableReader tables_;
  bool has_epochs_from_table_ = false;
  std::set<std::string> table_names_;  // the metrics that tables have given
  RunningTotal total_time_;
  TrailingFigures trailing_;
  double latest_iteration_ = 0;  // scikit-learn's
  int best_rounds_ = 0;          // how many LightGBM has printed
  bool has_seen_step_ = false;
  bool is_after_settings_heading_ = false;
  bool has_training_ended_ = false;  // as the output says, since the latest epoch began
  std::string open_phase_;           // that of the latest line, if it was a batch of an evaluation

  std::array<bool, 2> ended_in_backspace_{};
  std::string heading_;                // the previous line, if it was a heading such as "Test results:"
  std::set<std::string> keras_names_;  // the metrics that Keras's bars have shown

  // These two are the printed epoch number plus `offset_`, which grows when the printed numbers restart.
  std::optional<double> announced_epoch_;  // named by a header, with no metrics yet
  std::optional<double> latest_epoch_;

  std::optional<double> first_printed_;
  double offset_ = 0;
  bool is_under_header_ = false;  // the latest epoch was named by a header above its metrics
  bool is_counting_ = false;      // the output names no epochs, so we number them ourselves
  std::set<std::string> names_in_latest_epoch_;
};

}  // namespace sweep
