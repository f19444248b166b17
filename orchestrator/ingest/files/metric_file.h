#pragma once

#include "orchestrator/ingest/files/file_follower.h"
#include "orchestrator/ingest/files/row_parser.h"

namespace sweep {

// Follows one metric file, and passes on each row once, with its epoch counted from 1. After a rewrite, it
// passes on only the rows that changed.
class MetricFile {
 public:
  struct Row {
    ParsedLine parsed;
    std::string place;  // as in "metrics.csv, line 3"
    bool starts_fold = false;
  };
  struct Handlers {
    std::function<void(Row)> on_row;
    std::function<void(const std::string&)> on_warning;
    std::function<std::int64_t(std::int64_t)> shift_for;  // see `LoggedEpochs::shift_for`
  };

  MetricFile(FileFollower follower, Handlers handlers)
      : name_(follower.path().filename()), follower_(std::move(follower)), handlers_(std::move(handlers)) {}
  MetricFile(const MetricFile&) = delete;

  const FileFollower& follower() const { return follower_; }
  bool has_rows() const { return !hashes_.empty(); }

  // Returns whether there is more to read.
  bool read();
  // Call it when the attempt has ended, and all is read.
  void finish(bool succeeded);

 private:
  // Where a pass through the file has come to.
  struct Pass {
    std::size_t rows = 0;
    bool has_counter = false;  // a row has had an epoch or a step
    std::optional<std::int64_t> first_epoch;
    std::int64_t latest_epoch = 0;
    std::int64_t earlier_folds_epochs = 0;
  };

  void on_bytes(std::string_view bytes, bool is_old);
  void on_row(ParsedLine parsed, std::int64_t place);
  void number_epoch(Row& row);
  std::string describe(std::int64_t place) const;
  bool is_event_file() const { return name_.find("tfevents") != std::string::npos; }

  std::string name_;
  FileFollower follower_;
  Handlers handlers_;
  std::unique_ptr<RowParser> parser_;
  bool is_unreadable_ = false;
  bool is_reading_old_bytes_ = false;
  Pass pass_;
  std::optional<std::int64_t> shift_;
  std::vector<std::size_t> hashes_;  // of each row that was passed on
  // A first row with no epoch and no step. It is a final result, unless a second row follows.
  std::optional<Row> held_;
};

}  // namespace sweep
