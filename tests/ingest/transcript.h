#pragma once

#include <fmt/format.h>

#include <map>

#include "orchestrator/ingest/output_reader.h"

namespace sweep::test {

// A reader, and the epochs that the store would hold.
struct Transcript {
  explicit Transcript(const Trial& trial = {}, const ParsingRules& rules = {})
      : collector(trial, rules.objective,
                  {[this](const EpochReport& report) { add(report); },
                   [this](const std::string& problem) { problems += problem; }}),
        reader(trial, rules, collector) {}

  void finish(bool succeeded, Seconds now) {
    reader.finish(now);
    collector.finish(succeeded, now);
  }

  void add(const EpochReport& report) {
    if (report.supersedes) {
      epochs.erase(epochs.lower_bound(report.epoch), epochs.end());
      superseded_from = report.epoch;
    }
    ParsedLine& epoch = epochs[report.epoch];
    if (report.seconds) epoch.seconds = report.seconds;
    for (const Metric& metric : report.metrics) set_metric(epoch.metrics, metric);
  }

  std::string text(bool with_times = true) const {
    std::string text;
    for (const auto& [number, epoch] : epochs) {
      text += fmt::format("{}{}", text.empty() ? "" : " | ", number);
      if (with_times && epoch.seconds) text += fmt::format(" {:g}s", *epoch.seconds);
      for (const Metric& metric : epoch.metrics) text += fmt::format(" {}={}", metric.name, metric.value);
    }
    return text;
  }

  std::map<std::int64_t, ParsedLine> epochs;
  std::int64_t superseded_from = 0;
  std::string problems;
  MetricCollector collector;
  OutputReader reader;
};

}  // namespace sweep::test
