#include "orchestrator/ingest/files/row_parser.h"

#include <algorithm>
#include <array>

#include "orchestrator/base/text.h"
#include "orchestrator/ingest/tagged_line.h"

namespace sweep {

void RowParser::add_row(Fields fields, std::int64_t place) const {
  // The first that a row has is its step.
  constexpr std::array kStepNames = {
      "step",     "global_step", "_step", "time/total_timesteps", "total_timesteps",
      "timestep", "iteration",   "iter"};
  const auto rename = [&](std::string_view name, const char* to) {
    const auto found =
        std::ranges::find_if(fields, [&](const Field& each) { return lowercase(each.name) == name; });
    if (found != fields.end()) found->name = to;
    return found != fields.end();
  };
  rename("epoch", "epoch");
  for (const char* name : kStepNames) {
    if (rename(name, "step")) break;
  }
  TaggedLine row = read_metric_fields(fields);
  if (!row.problem.empty()) return handlers_.on_problem(row.problem, place);
  constexpr std::array kMissing = {"", "-", "n/a", "na", "none", "null"};
  for (const auto& [name, text] : row.non_numeric_fields) {
    if (std::ranges::count(kMissing, lowercase(text.argument())) == 0) handlers_.on_text(name);
  }
  std::erase_if(row.parsed.metrics, [](const Metric& metric) { return metric.name == "step"; });
  if (!row.parsed.metrics.empty()) handlers_.on_row(std::move(row.parsed), place);
}

}  // namespace sweep
