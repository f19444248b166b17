#include "orchestrator/output/output_reader.h"

#include <fmt/format.h>

#include <utility>

#include "orchestrator/base/quote.h"

namespace sweep {

void OutputReader::feed(std::string_view bytes, Seconds now) {
  splitter_.feed(bytes, [&](std::string_view line, bool is_cut) { read_line(line, is_cut, now); });
}

void OutputReader::finish(bool succeeded, Seconds now) {
  splitter_.finish([&](std::string_view line, bool is_cut) { read_line(line, is_cut, now); });
  if (const auto report = tracker_.finish(succeeded, now)) handlers_.on_epoch(*report);
}

void OutputReader::read_line(std::string_view line, bool is_cut, Seconds now) {
  auto tagged = read_tagged_line(line);
  if (!tagged) {
    if (is_cut && line.ends_with('}')) {
      complain(fmt::format("only the last {} of a line are read for a report",
                           format_size(LineSplitter::kLongestLine)));
    }
    return;
  }
  if (!tagged->problem.empty())
    return complain(fmt::format("ignored the line {}: {}", in_quotes(line), tagged->problem));
  std::erase_if(tagged->reading.metrics, [&](const Metric& metric) { return !admits(metric.name); });
  if (const auto report = tracker_.add(tagged->reading, now)) handlers_.on_epoch(*report);
}

bool OutputReader::admits(const std::string& metric) {
  if (metric_names_.size() < kMostMetrics) metric_names_.insert(metric);
  if (metric_names_.contains(metric)) return true;
  complain(fmt::format("ignored {}: the limit is {} different metrics", in_quotes(metric), kMostMetrics));
  return false;
}

void OutputReader::complain(const std::string& problem) {
  if (!std::exchange(has_complained_, true)) handlers_.on_problem(problem);
}

}  // namespace sweep
