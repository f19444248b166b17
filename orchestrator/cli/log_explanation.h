#pragma once

#include <map>
#include <unordered_map>

#include "orchestrator/model/rows.h"
#include "orchestrator/model/timeline.h"

namespace sweep {

// Collects the line behind each figure of a saved log, for `read --explain`. It holds them all in memory.
class LogExplanation {
 public:
  void add_origin(std::uint32_t origin, std::int64_t line, std::string_view text);
  void add(const EpochReport& report) { epochs_.add(report); }
  void add(const StepReport& report);

  // A row for each figure, in the order of the log: line, epoch, step, name, value, source, text.
  void write(RowSink& sink) const;

 private:
  struct Origin {
    std::int64_t line = 0;
    std::string text;
  };

  std::unordered_map<std::uint32_t, Origin> origins_;
  Timeline epochs_;
  std::map<std::pair<std::string, std::int64_t>, Metric> steps_;  // by name and step
};

}  // namespace sweep
