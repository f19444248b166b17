#include "orchestrator/ingest/output_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/quote.h"

namespace sweep {

ParsingRules parsing_rules_of(const SweepSpec& spec) {
  return {spec.objective ? spec.objective->name : "", Scraper(spec.scrape)};
}

void OutputReader::feed(std::string_view bytes, Stream stream, Seconds now) {
  tracker_.clock().note_output(now);
  splitters_[index_of(stream)].feed(bytes, line_handler(stream, now));
  hand_over();
}

void OutputReader::finish(bool succeeded, Seconds now) {
  for (const Stream stream : {Stream::kOutput, Stream::kErrors})
    splitters_[index_of(stream)].finish(line_handler(stream, now));
  tracker_.finish(succeeded, now);
  if (unreadable_objective_) {
    complain(fmt::format(
        "its last value of {} is {}, which is no number and was skipped; print NaN for a diverged one",
        in_quotes(objective_), in_quotes(*unreadable_objective_)));
  }
  hand_over();
}

LineSplitter::LineHandler OutputReader::line_handler(Stream stream, Seconds now) {
  return [this, stream, now](std::string_view line, bool is_cut) { read_line(line, is_cut, stream, now); };
}

void OutputReader::read_line(std::string_view line, bool is_cut, Stream stream, Seconds now) {
  const auto tagged = read_tagged_line(line);
  if (!tagged) {
    if (is_cut && line.ends_with('}')) {
      complain(fmt::format("only the last {} of a line are read for a report",
                           format_size(LineSplitter::kLongestLine)));
    }
    if (tracker_.wants_free_text()) free_text_.read_line(line, stream, now);
  } else if (stream == Stream::kErrors) {
    // `set -x` echoes each report there, after a plus sign.
    if (line.starts_with('@')) complain("ignored a report on standard error; print it on standard output");
  } else if (tagged->problem.empty()) {
    use(*tagged, now);
  } else {
    complain(fmt::format("ignored the line {}: {}", in_quotes(line), tagged->problem));
  }
}

void OutputReader::use(const TaggedLine& line, Seconds now) {
  if (const Value* text = find_field(line.not_numbers, objective_)) {
    unreadable_objective_ = text->argument();
  } else if (std::ranges::find(line.reading.metrics, objective_, &Metric::name) !=
             line.reading.metrics.end()) {
    unreadable_objective_.reset();
  }
  if (tracker_.goes_back_to_first_epoch(line.reading)) {
    complain("its epochs start over, so later values replace earlier ones; count on across folds and phases");
  }
  tracker_.add_tagged(line.reading, now);
}

void OutputReader::hand_over() {
  for (EpochReport& report : tracker_.take_reports()) {
    for (Metric& metric : report.metrics) metric.name = printable(metric.name);
    std::erase_if(report.metrics, [&](const Metric& metric) { return !admits(metric.name); });
    handlers_.on_epoch(report);
  }
}

bool OutputReader::admits(const std::string& metric) {
  constexpr std::size_t kLongestName = 200;
  if (metric_names_.size() < kMaxMetrics && metric.size() <= kLongestName) metric_names_.insert(metric);
  if (metric_names_.contains(metric)) return true;
  complain(fmt::format("ignored {}: the limit is {} different metrics, with names of up to {} bytes",
                       in_quotes(metric), kMaxMetrics, kLongestName));
  return false;
}

void OutputReader::complain(const std::string& problem) {
  if (!std::exchange(has_complained_, true)) handlers_.on_problem(problem);
}

}  // namespace sweep
