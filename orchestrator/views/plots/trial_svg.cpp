#include "orchestrator/views/plots/trial_svg.h"

#include <fmt/format.h>

#include "orchestrator/base/text.h"
#include "orchestrator/store/timelines.h"
#include "orchestrator/views/plots/curve_charts.h"
#include "orchestrator/views/table.h"
#include "orchestrator/views/trial_series.h"

namespace sweep {

void write_trial_svg(const SweepReader& reader, const ListedTrial& trial, std::FILE* out) {
  constexpr std::size_t kMaxLineLength = 95;
  const auto& objective = reader.sweep().objective;
  std::vector<std::string> details = {fmt::format(
      "{}{}, {}{}", name_of(trial.state), trial.reason.is_null() ? "" : " (" + trial.reason.argument() + ")",
      count_with_noun(trial.epochs, "epoch"),
      objective && !std::isnan(trial.objective)
          ? fmt::format(", {} {}", objective->name, format_number(trial.objective))
          : "")};
  for (const Field& parameter : trial.point) {
    const std::string setting = display_fields({parameter});
    if (details.size() == 1 || details.back().size() + setting.size() > kMaxLineLength) {
      details.push_back(setting);
    } else {
      details.back() += ", " + setting;
    }
  }
  const Fields attempt = reader.attempts(trial.number).back();
  for (const char* name : {"detail", "error"}) {
    const Value& text = field(attempt, name);
    if (!text.is_null() && text.argument() != details.back()) details.push_back(text.argument());
  }
  const Timeline timeline = load_timeline(reader, trial.number);
  std::vector<Series> series = trial_metric_series(reader, timeline);
  std::ranges::move(cost_series(timeline), std::back_inserter(series));
  Figure figure{fmt::format("Trial {} of {}", trial.number, reader.sweep().name), details};
  for (const Panel& panel : group_into_panels(std::move(series), objective ? objective->name : ""))
    figure.charts.push_back(chart_of(panel));
  write_figure(figure, ImageFormat::kSvg, out);
}

}  // namespace sweep
