#include "orchestrator/views/plots/sweep_plots.h"

#include <fmt/format.h>

#include <map>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/views/plots/plot_source.h"

namespace sweep {
namespace {

using Charts = std::vector<Chart>;

Charts only_curves(PlotSource& source) {
  if (auto chart = curves_chart(source)) return {std::move(*chart)};
  throw UsageError(fmt::format("no trial reported {} more than once, so it has no curve",
                               in_quotes(source.criterion().name)));
}

Charts only_parameters(PlotSource& source) {
  Charts charts = parameter_charts(source);
  if (charts.empty()) throw UsageError("no parameter varies");
  return charts;
}

Charts overview_charts(PlotSource& source) {
  Charts charts = {history_chart(source)};
  if (auto curves = curves_chart(source)) charts.push_back(std::move(*curves));
  std::ranges::move(parameter_charts(source), std::back_inserter(charts));
  return charts;
}

template <Chart (*kMake)(PlotSource&)>
Charts single(PlotSource& source) {
  return {kMake(source)};
}

const std::map<std::string, Charts (*)(PlotSource&)> kChartMakers = {{"curves", only_curves},
                                                                     {"heatmap", single<heatmap_chart>},
                                                                     {"history", single<history_chart>},
                                                                     {"importance", single<importance_chart>},
                                                                     {"overview", overview_charts},
                                                                     {"parameters", only_parameters},
                                                                     {"pareto", single<pareto_chart>},
                                                                     {"times", single<times_chart>}};

}  // namespace

std::vector<std::string> plot_kinds() {
  std::vector<std::string> kinds;
  for (const auto& [kind, make] : kChartMakers) kinds.push_back(kind);
  return kinds;
}

SweepPlot plot_sweep(const SweepReader& reader, const PlotRequest& request) {
  PlotSource source(reader, request);
  Figure figure{.heading = reader.sweep().name, .charts = kChartMakers.at(request.kind)(source)};
  // A single chart is for a paper, which has its own caption.
  if (request.kind == "overview" || request.kind == "parameters") figure.details = source.remarks();
  return {std::move(figure), join(source.remarks(), " ")};
}

}  // namespace sweep
