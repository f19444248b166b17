#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>

#include "orchestrator/ingest/epoch_tracker.h"
#include "orchestrator/ingest/keras_bars.h"
#include "orchestrator/ingest/metric_name_classifier.h"
#include "orchestrator/ingest/scraper.h"
#include "orchestrator/ingest/stream.h"

namespace sweep {

// Finds epochs and metrics in output that was written for people, and passes them to the tracker, which must
// outlive it. If the printed epochs restart, as when `fit` is called again, it keeps counting upwards.
class FreeTextParser {
 public:
  FreeTextParser(EpochTracker& tracker, MetricNameClassifier classifier, Scraper scraper)
      : tracker_(tracker), classifier_(std::move(classifier)), scraper_(std::move(scraper)) {}

  void read_line(std::string_view raw_line, Stream stream, Seconds now);

 private:
  void read_keras(KerasFrame frame, bool redraws, Seconds now);
  ParsedLine read_other(std::string_view line);
  void add_with_epoch(ParsedLine parsed, bool is_header_line, Seconds now);
  void add_without_epoch(ParsedLine parsed, Seconds now);
  void add(ParsedLine parsed, std::optional<double> epoch, Seconds now);

  EpochTracker& tracker_;
  MetricNameClassifier classifier_;
  Scraper scraper_;
  KerasBars bars_;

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
