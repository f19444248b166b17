#include "orchestrator/ingest/output_reader.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/quote.h"

namespace sweep {
namespace {

// `set -x` prints each command before its output, as in "+ echo 'loss: 0.5'" or "+ line='@sweep {...}'".
bool is_shell_trace(std::string_view line) {
  static const RE2 kTrace(R"(\++(?:[^ ]*> | )(?:(?:echo|printf) |[A-Za-z_./][^@]*@sweep))");
  re2::StringPiece text(line.data(), line.size());
  return line.starts_with('+') && RE2::Consume(&text, kTrace);
}

}  // namespace

void OutputReader::feed(std::string_view bytes, Stream stream, Seconds now) {
  tracker_.clock().note_output(now);
  splitters_[index_of(stream)].feed(bytes, line_handler(stream, now));
  collector_.flush();
}

void OutputReader::finish(Seconds now) {
  for (const Stream stream : {Stream::kOutput, Stream::kErrors})
    splitters_[index_of(stream)].finish(line_handler(stream, now));
  free_text_.finish(now);
  if (unreadable_objective_) {
    collector_.warn_of_ranking(fmt::format(
        "its last value of {} is {}, which is not a number and was skipped; print NaN for a diverged one",
        in_quotes(objective_), in_quotes(*unreadable_objective_)));
  }
}

LineSplitter::LineHandler OutputReader::line_handler(Stream stream, Seconds now) {
  return [this, stream, now](std::string_view line, bool is_cut) { read_line(line, is_cut, stream, now); };
}

void OutputReader::read_line(std::string_view line, bool is_cut, Stream stream, Seconds now) {
  if (is_shell_trace(line)) return;
  collector_.origins().begin(line);
  auto tagged = read_tagged_line(line);
  if (!tagged) {
    if (is_cut && line.ends_with('}')) {
      collector_.warn(fmt::format("only the last {} of a line are read for a report",
                                  format_size(LineSplitter::kMaxLineBytes)));
    }
    // W&B ends by printing a summary of what was logged, which would count as one more epoch.
    if (collector_.has_figures_from_wandb() && line.starts_with("wandb: ")) return;
    if (tracker_.wants_free_text()) free_text_.read_line(line, stream, now);
  } else if (stream == Stream::kErrors) {
    if (line.starts_with('@'))
      collector_.warn("ignored a report on standard error; print it on standard output");
  } else if (tagged->problem.empty()) {
    use_tagged_line(*tagged, now);
  } else {
    collector_.warn(fmt::format("ignored the line {}: {}", in_quotes(line), tagged->problem));
  }
}

void OutputReader::use_tagged_line(TaggedLine& line, Seconds now) {
  if (const Value* text = find_field(line.non_numeric_fields, objective_)) {
    unreadable_objective_ = text->argument();
  } else if (std::ranges::find(line.parsed.metrics, objective_, &Metric::name) != line.parsed.metrics.end()) {
    unreadable_objective_.reset();
  }
  if (tracker_.goes_back_to_first_epoch(line.parsed)) {
    if (averages_folds_) {
      tracker_.start_tagged_fold();
    } else {
      collector_.warn_of_ranking(
          "its epochs start over, so later values replace earlier ones; if these are folds, add 'folds: "
          "mean' to 'metric', or else count on");
    }
  }
  collector_.add(std::move(line.parsed), MetricSource::kLine, now);
}

}  // namespace sweep
