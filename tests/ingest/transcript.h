#pragma once

#include <fmt/format.h>

#include <map>

#include "orchestrator/ingest/output_reader.h"

namespace sweep::test {

// A reader, and the epochs that the store would hold.
struct Transcript {
  explicit Transcript(const Trial& trial = {}, const ParsingRules& rules = {})
      : collector(trial, rules,
                  {[this](const EpochReport& report) { add(report); },
                   [this](const std::string& problem) { problems += problem; },
                   [this](const StepReport& report) { add(report); }}),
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

  void add(const StepReport& report) {
    for (const StepFigure& figure : report.figures) {
      std::map<std::int64_t, Metric>& curve = steps[figure.metric.name];
      if (figure.supersedes)
        std::erase_if(curve, [&](const auto& each) { return each.second.source < figure.metric.source; });
      curve[figure.step] = figure.metric;
    }
  }

  // As in "loss 10=0.5 20=0.4 | acc 20=0.9".
  std::string steps_text() const {
    std::string text;
    for (const auto& [name, curve] : steps) {
      text += (text.empty() ? "" : " | ") + name;
      for (const auto& [step, metric] : curve) text += fmt::format(" {}={}", step, metric.value);
    }
    return text;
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
  std::map<std::string, std::map<std::int64_t, Metric>> steps;
  std::int64_t superseded_from = 0;
  std::string problems;
  MetricCollector collector;
  OutputReader reader;
};

}  // namespace sweep::test
