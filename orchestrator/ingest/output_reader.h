#pragma once

#include <array>
#include <string>
#include <string_view>

#include "orchestrator/ingest/epoch_tracker.h"
#include "orchestrator/ingest/free_text_parser.h"
#include "orchestrator/ingest/line_splitter.h"
#include "orchestrator/ingest/metric_collector.h"
#include "orchestrator/ingest/tagged_line.h"

namespace sweep {

// The source of figures that reads an attempt's standard output and standard error: `@sweep` lines, and free
// text such as Keras's progress bars.
class OutputReader {
 public:
  // `collector` must outlive the reader.
  OutputReader(const Trial& trial, const ParsingRules& rules, MetricCollector& collector)
      : collector_(collector),
        tracker_(collector.tracker()),
        free_text_(collector, MetricNameClassifier(rules.objective, trial.point, rules.other_figures),
                   rules.scraper, rules.averages_folds),
        objective_(rules.objective),
        averages_folds_(rules.averages_folds) {}
  OutputReader(const OutputReader&) = delete;

  // `now` is when the bytes were written. They may end in the middle of a line.
  void feed(std::string_view bytes, Stream stream, Seconds now);
  // Reads any last line that has no line break.
  void finish(Seconds now);

 private:
  LineSplitter::LineHandler line_handler(Stream stream, Seconds now);
  void read_line(std::string_view line, bool is_cut, Stream stream, Seconds now);
  void use_tagged_line(TaggedLine& line, Seconds now);

  MetricCollector& collector_;
  EpochTracker& tracker_;
  std::array<LineSplitter, 2> splitters_;
  FreeTextParser free_text_;
  std::string objective_;
  bool averages_folds_;
  std::optional<std::string> unreadable_objective_;  // its latest value, if that was not a number
};

}  // namespace sweep
