#include "orchestrator/exec/remote/protocol.h"

#include "orchestrator/model/json.h"

namespace sweep::remote {
namespace {

// Sent beside the metrics, in their order, because earlier releases read only names and values.
struct SourcesOf {
  std::vector<Metric>& metrics;
};

// Each function here lists the fields of a record once, for both a FieldWriter and a FieldReader.

void each_field(auto&& visit, TrialRequest& request) {
  visit("version", request.version);
  visit("path", request.source.path);
  visit("text", request.source.text);
  visit("overrides", request.source.overrides);
  visit("snapshot", request.source.snapshot.folder);
  visit("snapshot_workdir", request.source.snapshot.workdir);
  visit("config_file", request.config_file);
  visit("sweep", request.sweep_name);
  visit("folder", request.sweep_folder);
  visit("trial", request.trial.number);
  visit("params", request.trial.point);
  visit("seed", request.trial.seed);
  visit("attempt", request.trial.attempts);
  visit("numbering", request.trial.numbering);
  visit("epochs", request.trial.epochs);
  visit("repeat", request.trial.repeat);
  visit("logs_from_zero", request.trial.logs_from_zero);
}

void each_field(auto&& visit, Launch& launch) {
  visit("pid", launch.pid);
  visit("command", launch.command);
  visit("cwd", launch.cwd);
  visit("git_commit", launch.git_commit);
  visit("script_hash", launch.script_hash);
  visit("gpus", launch.gpus);
  visit("warm", launch.is_warm);
  visit("node", launch.node);
  visit("job", launch.job);
  visit("started_at", launch.started_at);
}

void each_field(auto&& visit, EpochReport& report) {
  visit("epoch", report.epoch);
  visit("seconds", report.seconds);
  visit("metrics", report.metrics);
  visit("numbering", report.detected_numbering);
  visit("supersedes", report.supersedes);
  visit("starts_fold", report.starts_fold);
  visit("logs_from_zero", report.logs_from_zero);
  visit("sources", SourcesOf{report.metrics});
}

void each_field(auto&& visit, StepReport& report) {
  visit("figures", report.figures);
  visit("first", report.is_first);
}

void each_field(auto&& visit, UsageReport& report) {
  visit("first_epoch", report.first_epoch);
  visit("last_epoch", report.last_epoch);
  visit("epochs", report.epochs);
  visit("ended", report.ended);
  visit("other_processes", report.resources.other_processes);
  visit("gpu_other_processes", report.resources.gpu_other_processes);
  visit("sensors", report.resources);
  visit("profile", report.profile);
}

void each_field(auto&& visit, StepWindow& window) {
  each_field(visit, window.usage);
}

void each_field(auto&& visit, WarningEvent& warning) {
  visit("text", warning.text);
}

void each_field(auto&& visit, FaultEvent& fault) {
  visit("text", fault.text);
}

void each_field(auto&& visit, ExitEvent& exit_event) {
  visit("code", exit_event.exit.code);
  visit("signal", exit_event.exit.signal);
  visit("imposed", exit_event.exit.forced_reason);
  visit("detail", exit_event.exit.detail);
  visit("seconds", exit_event.exit.seconds);
  visit("cpu_seconds", exit_event.exit.cpu_seconds);
  visit("peak_bytes", exit_event.exit.peak_memory_bytes);
  visit("error_tail", exit_event.exit.error_tail);
  visit("printed_error", exit_event.exit.printed_error);
  visit("startup_seconds", exit_event.exit.startup_seconds);
  visit("timed", exit_event.exit.is_timed);
  visit("objective_origin", exit_event.exit.objective_origin);
  visit("ranking_warnings", exit_event.exit.ranking_warnings);
  visit("code_hashes", exit_event.exit.code_hashes);
  visit("deliveries", exit_event.exit.deliveries);
  visit("parameter_warnings", exit_event.exit.parameter_warnings);
  visit("units", exit_event.exit.units);
  visit("signalled", exit_event.was_signalled);
}

constexpr std::array<std::string_view, std::variant_size_v<Event>> kEventNames = {
    "launch", "epoch", "usage", "warning", "fault", "exit", "steps", "window"};

struct FieldWriter {
  Fields fields;

  void operator()(const char* name, const auto& part) { fields.push_back({name, value_of(part)}); }

  template <typename T>
  void operator()(const char* name, const std::optional<T>& part) {
    if (part) (*this)(name, *part);
  }

  static Value value_of(const auto& plain) { return plain; }
  static Value value_of(const fs::path& path) { return path.string(); }
  static Value value_of(Numbering numbering) { return static_cast<int>(numbering); }
  static Value value_of(Reason reason) { return name_of(reason); }
  // JSON has no NaN and no infinity.
  static Value value_of(double number) {
    return std::isfinite(number) ? Value(number) : Value(std::to_string(number));
  }

  static Value value_of(const std::vector<Metric>& metrics) {
    Fields named;
    for (const Metric& metric : metrics) named.push_back({metric.name, value_of(metric.value)});
    return named;
  }

  static Value value_of(const SourcesOf& sources) {
    std::vector<Value> numbers;
    for (const Metric& metric : sources.metrics) numbers.emplace_back(static_cast<int>(metric.source));
    return numbers;
  }

  static Value value_of(const std::vector<StepFigure>& figures) {
    std::vector<Value> rows;
    for (const auto& [step, metric, seconds, epoch, supersedes] : figures) {
      rows.emplace_back(std::vector<Value>{step, metric.name, value_of(metric.value),
                                           static_cast<int>(metric.source), value_of(seconds), epoch,
                                           supersedes});
    }
    return rows;
  }

  static Value value_of(const Resources& resources) {
    Fields named;
    for (const SensorInfo& info : all_sensors()) {
      if (resources.has(info.sensor))
        named.push_back({std::string(info.column), value_of(resources[info.sensor])});
    }
    return named;
  }
};

struct FieldReader {
  const Fields& fields;

  void operator()(const char* name, auto&& part) const {
    if (const Value* value = find_field(fields, name)) read(*value, part);
  }

  template <typename T>
  static void read(const Value& value, std::optional<T>& part) {
    read(value, part.emplace());
  }

  template <typename T>
  requires std::is_integral_v<T>
  static void read(const Value& value, T& part) {
    part = static_cast<T>(value.integer().value_or(value.real() != 0 ? 1 : 0));
  }

  static void read(const Value& value, std::string& text) { text = value.argument(); }
  static void read(const Value& value, fs::path& path) { path = value.argument(); }
  static void read(const Value& value, Point& point) { point = value.fields(); }
  static void read(const Value& value, Numbering& numbering) {
    numbering = static_cast<Numbering>(value.integer().value_or(0));
  }
  static void read(const Value& value, Reason& reason) {
    reason = reason_named(value.argument()).value_or(Reason::kLost);
  }
  static void read(const Value& value, double& number) {
    number = value.is_number() ? value.real() : parse_real(value.argument()).value_or(NAN);
  }

  static void read(const Value& value, std::vector<std::string>& texts) {
    for (const Value& item : value.items()) texts.push_back(item.argument());
  }

  static void read(const Value& value, std::vector<Metric>& metrics) {
    for (const Field& each : value.fields()) read(each.value, metrics.emplace_back(Metric{each.name}).value);
  }

  static void read(const Value& value, MetricSource& source) {
    source = static_cast<MetricSource>(value.integer().value_or(0));
  }

  static void read(const Value& value, SourcesOf& sources) {
    for (std::size_t i = 0; i < std::min(value.items().size(), sources.metrics.size()); ++i)
      read(value.items()[i], sources.metrics[i].source);
  }

  static void read(const Value& value, std::vector<StepFigure>& figures) {
    constexpr std::size_t kCells = 7;
    for (const Value& row : value.items()) {
      if (row.items().size() < kCells) continue;
      auto& [step, metric, seconds, epoch, supersedes] = figures.emplace_back();
      auto cell = row.items().begin();
      const auto read_all = [&](auto&... parts) { (read(*cell++, parts), ...); };
      read_all(step, metric.name, metric.value, metric.source, seconds, epoch, supersedes);
    }
  }

  static void read(const Value& value, Resources& resources) {
    for (const SensorInfo& info : all_sensors()) {
      if (const Value* figure = find_field(value.fields(), info.column))
        read(*figure, resources[info.sensor]);
    }
  }
};

std::string line_of(std::string_view kind, auto record) {
  FieldWriter writer{{{"is", kind}}};
  each_field(writer, record);
  return Value(std::move(writer.fields)).json() + '\n';
}

template <std::size_t kIndex = 0>
std::optional<Event> event_in(const Fields& fields) {
  if constexpr (kIndex == kEventNames.size()) {
    return std::nullopt;
  } else {
    if (field(fields, "is").argument() != kEventNames[kIndex]) return event_in<kIndex + 1>(fields);
    std::variant_alternative_t<kIndex, Event> record;
    each_field(FieldReader{fields}, record);
    return record;
  }
}

}  // namespace

std::string encode(const TrialRequest& request) {
  return line_of("order", request);
}

std::string encode(const Event& event) {
  return std::visit([&](const auto& record) { return line_of(kEventNames[event.index()], record); }, event);
}

std::optional<TrialRequest> decode_request(std::string_view text) {
  const std::optional<Value> value = parse_json(text);
  if (!value) return std::nullopt;
  TrialRequest request{.version = 1};  // requests had no such field at first
  each_field(FieldReader{value->fields()}, request);
  return request;
}

std::optional<Event> decode_event(std::string_view line) {
  const std::optional<Value> value = parse_json(line);
  return value ? event_in(value->fields()) : std::nullopt;
}

Event event_or_warning(std::string_view line) {
  return decode_event(line).value_or(WarningEvent{"a damaged line from its node was skipped"});
}

}  // namespace sweep::remote
