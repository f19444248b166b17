#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "orchestrator/output/epoch_tracker.h"
#include "orchestrator/output/line_splitter.h"

namespace sweep {

// One attempt's standard output in, its epochs out.
class OutputReader {
 public:
  static constexpr std::size_t kMostMetrics = 1000;

  struct Handlers {
    std::function<void(const EpochReport&)> on_epoch;
    std::function<void(const std::string&)> on_problem;  // called once at most
  };

  OutputReader(const Trial& trial, Handlers handlers)
      : tracker_(trial.numbering, trial.epochs), handlers_(std::move(handlers)) {}

  void feed(std::string_view bytes, Seconds now);
  void finish(bool succeeded, Seconds now);
  void note_suspension() { tracker_.note_suspension(); }

 private:
  void read_line(std::string_view line, bool is_cut, Seconds now);
  bool admits(const std::string& metric);
  void complain(const std::string& problem);

  LineSplitter splitter_;
  EpochTracker tracker_;
  Handlers handlers_;
  std::unordered_set<std::string> metric_names_;
  bool has_complained_ = false;
};

}  // namespace sweep
