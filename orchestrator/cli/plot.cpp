#include <fmt/format.h>

#include <map>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/output_file.h"
#include "orchestrator/cli/query_timeout.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/sweep_plots.h"

namespace sweep {
namespace {

PlotKind plot_kind_named(const std::string& name) {
  static const std::map<std::string, PlotKind> kKinds = {{"overview", PlotKind::kOverview},
                                                         {"history", PlotKind::kHistory},
                                                         {"curves", PlotKind::kCurves},
                                                         {"parameters", PlotKind::kParameters}};
  if (kKinds.contains(name)) return kKinds.at(name);
  throw UsageError(fmt::format("a plot is overview, history, curves or parameters, not {}", in_quotes(name)));
}

class PlotCommand : public Command {
 public:
  Syntax syntax() override {
    return {
        "plot",
        "Draw the results as an SVG file",
        {{"KIND", "", "history, curves, parameters, or overview for all three", &kind_},
         {"-o,--output", "FILE", "Where to (KIND.svg); - for standard output", &file_},
         {"--by", "METRIC", "Draw another metric", &request_.by},
         {"--where", "SQL", "Only trials that meet a condition on the columns of `results`", &request_.where},
         timeout_.option()},
        "  sweep plot overview\n"
        "  sweep plot curves --by val_loss --where 'units <= 128' -o small.svg"};
  }

  int run(const CommonOptions& common) override {
    request_.kind = plot_kind_named(kind_);
    if (const auto limit = timeout_.limit(); request_.where) request_.time_limit = limit;
    const fs::path file = file_.value_or(kind_ + ".svg");
    if (file.has_extension() && lowercase(file.extension().string()) != ".svg")
      throw UsageError(fmt::format("plots are SVG, so end {} with .svg", in_quotes(file.string())));
    read_sweep(common, [&](const SweepReader& reader) {
      write_output_file(file, reader.database().path(),
                        [&](std::FILE* out) { write_sweep_svg(reader, request_, out); });
    });
    if (file != "-") say(fmt::format("Wrote {}.", file.string()));
    return kDone;
  }

 private:
  std::string kind_;
  std::optional<std::string> file_;
  PlotRequest request_;
  QueryTimeout timeout_;
};

}  // namespace

std::unique_ptr<Command> make_plot_command() {
  return std::make_unique<PlotCommand>();
}

}  // namespace sweep
