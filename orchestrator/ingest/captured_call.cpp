#include "orchestrator/ingest/captured_call.h"

#include "orchestrator/model/json.h"

namespace sweep {
namespace {

ParsedLine figures_in(const Fields& record) {
  constexpr double kMaxLoggedEpoch = 1e9;
  ParsedLine parsed;
  if (const Value& epoch = field(record, "epoch");
      epoch.is_number() && epoch.real() >= 0 && epoch.real() <= kMaxLoggedEpoch)
    parsed.epoch = epoch.real();
  if (const Value& step = field(record, "step"); step.is_number()) parsed.step = as_step(step.real());
  parsed.has_step = parsed.step.has_value();
  if (const Value* run = find_field(record, "run")) parsed.run = std::hash<std::string>()(run->argument());
  for (const auto& [name, value] : field(record, "values").fields()) {
    if (const auto number = value.is_number() ? value.real() : parse_real(value.argument()))
      parsed.metrics.push_back({name, *number});
  }
  return parsed;
}

void read_event(const std::string& event, MetricSource library, MetricCollector& collector, Seconds now) {
  if (event == "start_over") collector.logged_epochs().start_over(library);
  if (event == "epoch") collector.begin_framework_epoch(now);
  if (event == "end") collector.tracker().end_framework_loop();
}

}  // namespace

std::optional<int> progress_asker(std::string_view record) {
  if (!record.starts_with(R"({"source": "operations")")) return std::nullopt;
  const auto pid = field(parse_json(record).value_or(Value()).fields(), "pid").integer();
  return pid ? std::optional(static_cast<int>(*pid)) : std::nullopt;
}

void read_captured_call(std::string_view record, MetricCollector& collector, Seconds now) {
  const Value object = parse_json(record).value_or(Value());
  const Fields& fields = object.fields();
  if (const Value* warning = find_field(fields, "warning")) {
    const Value& about = field(fields, "about");
    if (about.is_null()) {
      collector.warn(warning->argument());
    } else if (about.argument() == collector.ranked_metric()) {
      collector.warn_of_ranking(warning->argument());
    }
    return;
  }
  const auto library = library_named(field(fields, "source").argument());
  if (!library) return;
  if (const Value* event = find_field(fields, "event"))
    return read_event(event->argument(), *library, collector, now);

  const std::string call = field(fields, "call").argument();
  collector.origins().begin(call);
  if (const Value* during = find_field(fields, "during")) {
    collector.add_to_latest_epoch(figures_in(fields), *library, during->argument() == "after_training", now);
  } else {
    collector.add(figures_in(fields), *library, now);
  }
  collector.flush();
}

}  // namespace sweep
