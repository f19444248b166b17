#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/cli/figure_file.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/plots/curve_charts.h"
#include "orchestrator/views/sweep_importance.h"
#include "orchestrator/views/text_plot.h"
#include "orchestrator/views/trial_comparison.h"

namespace sweep {
namespace {

// Adds the settings that differ to each curve's name, if they are all short.
void name_by_settings(std::vector<Series>& curves, const std::vector<ComparedTrial>& trials) {
  constexpr std::size_t kMaxLength = 44;
  std::vector<Fields> settings(curves.size());
  for (const Fields& row : compare_trials(trials, Format::kJson)) {
    for (std::size_t i = 0; i < curves.size() && field(row, "kind").argument() == "parameter"; ++i) {
      if (const Value& value = field(row, trials[i].label); !value.is_null())
        settings[i].push_back({field(row, "name").argument(), value});
    }
  }
  if (std::ranges::any_of(
          settings, [](const Fields& each) { return each.empty() || legend_text(each).size() > kMaxLength; }))
    return;
  for (std::size_t i = 0; i < curves.size(); ++i) curves[i].name += ": " + legend_text(settings[i]);
}

class CompareCommand : public Command {
 public:
  Syntax syntax() override {
    return {"compare",
            "Show trials side by side: the settings and code that differ, the metrics and the curves",
            {{"TRIAL", "", "Two or more numbers; SWEEP:NUMBER for one of another sweep", &names_},
             {"--by", "METRIC", "The metric whose curves are drawn (the first trial's objective)", &metric_},
             {"-o,--output", "FILE", "Draw the curves into this .svg, .png or .pdf", &file_},
             {"--size", "WxH", "Of that figure, in inches or with cm (3.3x2.5)", &size_}},
            "  sweep compare 3 41\n"
            "  sweep compare 3 41 --format latex\n"
            "  sweep compare 3 41 -o curves.pdf",
            true};
  }

  int run(const CommonOptions& common) override {
    constexpr std::size_t kMaxTrials = 100;
    if (names_.size() < 2 || names_.size() > kMaxTrials)
      throw UsageError(fmt::format("name from 2 to {} trials, as in: sweep compare 3 41", kMaxTrials));
    if (file_ == "-") throw UsageError("the table takes standard output; name a file for the figure");
    if (file_) image_format_of(*file_);
    const bool draws_text =
        !file_ && common.format_or() == Format::kTable && Terminal(STDOUT_FILENO).is_interactive();
    std::vector<ComparedTrial> trials;
    std::vector<Series> curves;
    bool has_repeats = false;
    for (const std::string& name : names_) {
      if (std::ranges::count(names_, name) > 1)
        throw UsageError(fmt::format("{} is named twice", in_quotes(name)));
      const std::size_t colon = name.rfind(':');
      const auto number = parse_integer(name.substr(colon + 1));
      if (!number)
        throw UsageError(fmt::format("a trial is NUMBER or SWEEP:NUMBER, not {}", in_quotes(name)));
      read_sweep({common.db, colon == std::string::npos ? common.sweep : name.substr(0, colon)},
                 [&](const SweepReader& reader) {
                   trials.push_back(load_compared_trial(reader, *number, name));
                   has_repeats |= reader.sweep().repeats > 1;
                   if (!metric_) metric_ = main_metric(reader);
                   if (!metric_ || !(file_ || draws_text)) return;
                   curves.push_back(load_curve(reader, *number, *metric_));
                   curves.back().name = colon == std::string::npos ? "trial " + name : name;
                 });
    }
    write_rows(compare_trials(trials, common.format_or()), common.format_or(), stdout,
               {.expendable = {"kind"}});
    if (has_repeats) say("These are single trials; `sweep top` has the means of their repeats.");
    if (file_) name_by_settings(curves, trials);
    if (file_ || draws_text) draw(std::move(curves), common);
    return kDone;
  }

 private:
  void draw(std::vector<Series> curves, const CommonOptions& common) const {
    constexpr std::size_t kMaxCurvesInFigure = 12;
    const auto has_value = [](const Series& curve) {
      return std::ranges::any_of(curve.points,
                                 [](const CurvePoint& point) { return std::isfinite(point.value); });
    };
    const auto first = std::ranges::find_if(curves, has_value);
    if (first == curves.end() && file_)
      throw UsageError("none of these trials reported " + in_quotes(metric_.value_or("a metric")));
    if (first == curves.end()) return;
    std::vector<Series> drawn;
    std::vector<std::string> left_out;
    for (const Series& curve : curves) {
      const bool fits = has_value(curve) && curve.is_by_step == first->is_by_step &&
                        drawn.size() < (file_ ? kMaxCurvesInFigure : Panel::kMaxSeries);
      if (fits) drawn.push_back(curve);
      if (!fits)
        left_out.push_back(curve.name + (!has_value(curve)                       ? " (no values)"
                                         : curve.is_by_step != first->is_by_step ? " (another axis)"
                                                                                 : ""));
    }
    const Panel panel = make_panel(std::string(reported_metric_of(*metric_)), drawn);
    if (file_) {
      Chart chart = chart_of(panel);
      chart.layers.front().label = drawn.front().name;
      write_figure_file(
          {join(names_, ", "), {}, {chart}, size_ ? parse_figure_size(*size_) : Figure::kColumnSize}, *file_,
          common.database());
    } else if (panel.first_epoch < panel.last_epoch) {
      fmt::print("{}", draw_text_plots({panel}, Terminal(STDOUT_FILENO)));
    } else {
      return;
    }
    if (left_out.empty()) return;
    say(fmt::format("Not drawn: {}.{}", join(left_out, ", "),
                    !file_ && drawn.size() == Panel::kMaxSeries ? " -o FILE draws more." : ""));
  }

  std::vector<std::string> names_;
  std::optional<std::string> metric_;
  std::optional<std::string> file_;
  std::optional<std::string> size_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() {
  return std::make_unique<CompareCommand>();
}

}  // namespace sweep
