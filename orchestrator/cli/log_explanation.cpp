#include "orchestrator/cli/log_explanation.h"

#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/base/text.h"

namespace sweep {

void LogExplanation::add_origin(std::uint32_t origin, std::int64_t line, std::string_view text) {
  origins_[origin] = {line, std::string(trim(TerminalFilter().feed(text)))};
}

void LogExplanation::add(const StepReport& report) {
  for (const StepFigure& figure : report.figures) steps_[{figure.metric.name, figure.step}] = figure.metric;
}

void LogExplanation::write(RowSink& sink) const {
  struct Use {
    const Metric* metric = nullptr;
    Value epoch;
    Value step;
  };
  std::map<std::pair<std::uint32_t, std::string_view>, Use> uses;
  for (const Epoch& epoch : epochs_.epochs) {
    for (const Metric& metric : epoch.metrics) uses[{metric.origin, metric.name}] = {&metric, epoch.number};
  }
  for (const auto& [key, metric] : steps_)
    uses.try_emplace({metric.origin, metric.name}, Use{&metric}).first->second.step = key.second;

  sink.begin({"line", "epoch", "step", "name", "value", "source", "text"});
  for (const auto& [key, use] : uses) {
    const Metric& metric = *use.metric;
    const Origin& origin = origins_.at(metric.origin);
    // A captured call is not a line of the log.
    sink.add({is_library(metric.source) ? Value() : origin.line, use.epoch, use.step, metric.name,
              metric.value, name_of(metric.source), origin.text});
  }
  sink.end();
}

}  // namespace sweep
