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
    std::function<void(const std::string&)> on_ranking_warning;
    std::function<std::int64_t(std::int64_t)> shift_for;   // see `LoggedEpochs::shift_for`
    std::function<void(const std::string& name)> on_text;  // see `RowParser::Handlers`
  };

  // `stored_epochs` are those of the trial's earlier attempts. `is_own` says that no other trial writes the
  // file.
  MetricFile(FileFollower follower, std::int64_t stored_epochs, bool is_own, Handlers handlers)
      : name_(follower.path().filename()),
        follower_(std::move(follower)),
        stored_epochs_(stored_epochs),
        is_own_(is_own),
        handlers_(std::move(handlers)) {}
  MetricFile(const MetricFile&) = delete;

  const FileFollower& follower() const { return follower_; }
  bool has_rows() const { return !hashes_.empty() || (is_own_ && old_.count > 0); }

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
    std::optional<std::int64_t> first_step;
    std::int64_t latest_step = 0;
    std::size_t step_restarts = 0;
    std::optional<Row> only_row;  // if it has an epoch, and no other row has followed
  };

  // The rows that were in the file before the attempt began.
  struct OldRows {
    std::int64_t count = 0;
    std::optional<double> last_epoch;
    std::optional<std::int64_t> last_step;
    bool have_started_over = false;
    std::vector<Row> unstored;  // an earlier attempt wrote them just before `sweep` was killed
  };

  void on_bytes(std::string_view bytes, bool is_old);
  void on_row(ParsedLine parsed, std::int64_t place);
  void on_old_row(ParsedLine parsed, std::int64_t place);
  bool continues_old_rows(const ParsedLine& first_new) const;
  void pass_on_unstored_rows(double before_epoch);
  void number_epoch(Row& row);
  void note_step(ParsedLine& parsed);
  std::string describe(std::int64_t place) const;
  bool is_event_file() const { return name_.find("tfevents") != std::string::npos; }

  std::string name_;
  FileFollower follower_;
  std::int64_t stored_epochs_;
  bool is_own_;
  Handlers handlers_;
  std::unique_ptr<RowParser> parser_;
  bool is_unreadable_ = false;
  bool is_reading_old_bytes_ = false;
  bool must_read_again_ = false;
  Pass pass_;
  OldRows old_;
  std::optional<std::int64_t> shift_;
  std::vector<std::size_t> hashes_;  // of each row that was passed on
  // A first row with no epoch and no step. It is a final result, unless a second row follows.
  std::optional<Row> held_;
};

}  // namespace sweep
