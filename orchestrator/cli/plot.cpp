#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/figure_file.h"
#include "orchestrator/cli/query_timeout.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/leaderboard.h"
#include "orchestrator/views/plots/sweep_plots.h"
#include "orchestrator/views/ranking_warnings.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

class PlotCommand : public Command {
 public:
  Syntax syntax() override {
    return {
        "plot",
        "Draw a figure, as SVG, PNG or PDF",
        {{"KIND", "", join(plot_kinds(), ", "), &request_.kind},
         {"-o,--output", "FILE", "Where to (KIND.svg); - for SVG on standard output", &file_},
         {"--by", "METRIC", "Draw another metric", &request_.by},
         {"--goal", "GOAL", "minimize or maximize (else the sweep's, or as the name suggests)", &goal_},
         {"--where", "SQL", "Only trials that meet a condition on the columns of `results`", &request_.where},
         {"--pruned", "", "Include the pruned trials, by their last values", &request_.with_pruned},
         {"--infeasible", "", "Include the trials that break a constraint", &request_.with_infeasible},
         {"--axes", "X,Y", "The parameters of a heatmap, or the metrics of a pareto", &axes_},
         {"--log", "", "A log scale for the metric", &request_.is_logarithmic},
         {"--size", "WxH", "Of each panel, in inches or with cm (3.3x2.5, for one column)", &size_},
         {"--xlabel", "TEXT", "A title for the horizontal axis", &x_label_},
         {"--ylabel", "TEXT", "A title for the vertical axis", &y_label_},
         timeout_.option()},
        "  sweep plot overview\n"
        "  sweep plot heatmap -o heatmap.pdf\n"
        "  sweep plot curves --by val_loss --where 'units <= 128' --size 6.5x3 -o small.png"};
  }

  int run(const CommonOptions& common) override {
    read_options();
    const fs::path file = file_.value_or(request_.kind + ".svg");
    image_format_of(file);  // so that a wrong name is refused at once
    const Position size = size_ ? parse_figure_size(*size_) : Figure::kColumnSize;
    read_sweep(common, [&](const SweepReader& reader) {
      SweepPlot plot = plot_sweep(reader, request_);
      plot.figure.chart_size = size;
      for (Chart& chart : plot.figure.charts) {
        chart.x.title = x_label_.value_or(chart.x.title);
        chart.y.title = y_label_.value_or(chart.y.title);
      }
      write_figure_file(plot.figure, file, reader.database().path());
      if (file != "-") say(Terminal(STDERR_FILENO).wrap(printable(plot.caption)));
      if (!request_.with_pruned && !better_pruned_trial_hint(reader).empty())
        warn("the best trial was pruned once it stopped improving; --pruned draws it too");
      for (const std::string& warning : ranking_warnings(reader)) warn(warning);
    });
    return kDone;
  }

 private:
  void read_options() {
    const std::vector<std::string> kinds = plot_kinds();
    if (std::ranges::count(kinds, request_.kind) == 0)
      throw UsageError(
          fmt::format("a plot is one of {}, not {}", join(kinds, ", "), in_quotes(request_.kind)));
    if (const auto limit = timeout_.limit(); request_.where) request_.time_limit = limit;
    if (goal_) request_.goal = parse_goal(*goal_);
    if (!axes_) return;
    for (const std::string_view name : split(*axes_, ',')) request_.axes.emplace_back(trim(name));
    if (request_.kind != "heatmap" && request_.kind != "pareto")
      throw UsageError("--axes goes with heatmap or pareto");
    if (request_.axes.size() != 2 || request_.axes[0] == request_.axes[1])
      throw UsageError("--axes takes two different names, as in --axes units,dropout");
    if (request_.kind == "pareto" && request_.by)
      throw UsageError("--axes names both metrics; leave out --by");
  }

  std::optional<std::string> file_;
  std::optional<std::string> goal_;
  std::optional<std::string> axes_;
  std::optional<std::string> size_;
  std::optional<std::string> x_label_;
  std::optional<std::string> y_label_;
  PlotRequest request_;
  QueryTimeout timeout_;
};

}  // namespace

std::unique_ptr<Command> make_plot_command() {
  return std::make_unique<PlotCommand>();
}

}  // namespace sweep
