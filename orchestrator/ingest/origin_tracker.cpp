#include "orchestrator/ingest/origin_tracker.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/base/text.h"

namespace sweep {

void OriginTracker::stamp(std::vector<Metric>& metrics) {
  constexpr std::size_t kMaxRecent = 64;
  constexpr std::size_t kMaxTextBytes = 1000;
  bool has_stamped = false;
  for (Metric& metric : metrics) {
    if (metric.origin != 0) continue;
    metric.origin = current_;
    has_stamped = true;
    if (metric.name != objective_) continue;
    if (recent_.size() == kMaxRecent) recent_.pop_front();
    recent_.emplace_back(current_, text_.substr(0, kMaxTextBytes));
  }
  if (has_stamped && on_origin_) on_origin_(current_, text_);
}

void OriginTracker::note_report(const EpochReport& report) {
  const auto objective = std::ranges::find(report.metrics, objective_, &Metric::name);
  if (objective == report.metrics.end() || (report.epoch < objective_epoch_ && !report.supersedes)) return;
  objective_epoch_ = report.epoch;
  objective_source_ = objective->source;
  const auto found = std::find_if(recent_.rbegin(), recent_.rend(),
                                  [&](const auto& each) { return each.first == objective->origin; });
  objective_text_ = found == recent_.rend() ? "" : found->second;
}

std::string OriginTracker::describe_objective() const {
  if (!objective_source_) return "";
  const std::string text(trim(TerminalFilter().feed(objective_text_)));
  if (text.empty()) return fmt::format("the source '{}'", name_of(*objective_source_));
  const bool is_printed =
      objective_source_ == MetricSource::kOutput || objective_source_ == MetricSource::kLine;
  return (is_printed ? "this line: " : "") + printable(text);
}

}  // namespace sweep
