#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/ingest/metric_name_classifier.h"
#include "orchestrator/ingest/parsed_line.h"

namespace sweep {

// Reads tables whose header names a result, as fastai and YOLO print, and boxes of names and values, as
// Stable-Baselines3 prints. A table has at most 40 columns, and a box at most 100 rows.
class TableReader {
 public:
  // Returns nothing if the line is not part of a table. For a header or a rule, the parsed line is empty.
  // `may_be_header` is false for a line that certainly names no result.
  std::optional<ParsedLine> read(std::string_view line, bool may_be_header,
                                 const MetricNameClassifier& classifier);

  // The rows so far of a box that has not ended.
  std::vector<Metric>& open_box() { return box_.metrics; }

 private:
  enum class Role { kOther, kEpoch, kStep, kTime, kMetric };
  struct Column {
    std::string name;
    Role role = Role::kOther;
  };

  bool read_header(std::string_view line, const MetricNameClassifier& classifier);
  static std::optional<ParsedLine> read_row(std::string_view line, const std::vector<Column>& columns,
                                            bool has_counter);
  std::optional<ParsedLine> read_box_line(std::string_view line, const MetricNameClassifier& classifier);

  // A table with an epoch or step column stays open, since other lines may come between its rows. Any other
  // table has one row, right under its header.
  std::vector<Column> counted_columns_;
  std::vector<Column> single_row_columns_;
  double latest_counter_ = -1;

  std::string box_section_;
  ParsedLine box_;
};

}  // namespace sweep
