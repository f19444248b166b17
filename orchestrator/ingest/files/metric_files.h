#pragma once

#include <map>

#include "orchestrator/ingest/files/metric_file.h"
#include "orchestrator/ingest/metric_collector.h"

namespace sweep {

// The source of figures that reads `metric_files`.
class MetricFiles {
 public:
  static constexpr std::size_t kMaxFiles = 1000;

  struct EarlierAttempts {
    fs::path folder;  // the trial's
    std::int64_t epochs = 0;
  };

  // Make it before the attempt begins, so that it can tell what earlier attempts and trials left behind. The
  // patterns are absolute globs. `collector` must outlive it.
  MetricFiles(std::vector<std::string> patterns, MetricCollector& collector, EarlierAttempts earlier);
  MetricFiles(const MetricFiles&) = delete;

  // Reads what is new, which was written between the last call and `now`. Returns whether there is more.
  bool read(Seconds now);
  void finish(bool succeeded, Seconds now);
  // The attempt's clock then differs from the files', so they time no more epochs.
  void note_suspension() { was_suspended_ = true; }

 private:
  std::vector<fs::path> find_files() const;
  MetricFile* file_at(const fs::path& path);
  Seconds time_of_rows();
  bool is_own(const fs::path& path) const;
  void on_row(MetricFile::Row row, const fs::path& path, const std::string& phase, std::optional<int> fold);
  void keep_phases_apart(std::vector<Metric>& metrics, const std::string& phase);
  void check_agreement(const ParsedLine& row, const fs::path& path);

  std::vector<std::string> patterns_;
  MetricCollector& collector_;
  EarlierAttempts earlier_;
  std::map<int, double> epochs_before_fold_;  // for files that are named after a fold
  double latest_epoch_ = 0;
  std::optional<std::pair<fs::path, ParsedLine>> first_objective_;  // its file, and a row with it alone
  std::map<fs::path, MetricFile> files_;
  std::map<fs::path, FileFollower> old_files_;        // as they were before the attempt
  std::map<std::string, std::string> phase_of_name_;  // that of the first file that gave each metric
  Seconds previous_read_ = 0;
  bool was_suspended_ = false;
  std::pair<const FileFollower*, Seconds> reading_;  // the file that is being read, and when
};

// Makes a path match only itself in a glob.
std::string escape_for_glob(std::string_view path);

}  // namespace sweep
