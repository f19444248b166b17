#include "orchestrator/report/leaders.h"

#include <algorithm>

#include "orchestrator/report/diagnosis.h"

namespace sweep {
namespace {

// A row for each leader: its trial's columns, with `metrics` and `disturbed`.
std::vector<Fields> load_rows(const SweepReader& reader, const Ranking& ranking) {
  std::vector<std::int64_t> numbers;
  for (const auto& [number, figure] : ranking.trials) numbers.push_back(number);
  auto findings = findings_by_trial(reader, numbers);
  std::vector<Fields> rows;
  for (const std::int64_t number : numbers) {
    rows.push_back(reader.trial(number));
    rows.back().push_back({"metrics", reader.last_metrics(number)});
    rows.back().push_back({"disturbed", worst_cause(findings[number])});
  }
  return rows;
}

struct Column {
  std::string title;
  std::string field;
  std::string member;  // within `params` or `metrics`
};

std::vector<Column> table_columns(const SweepReader& reader, const Ranking& ranking,
                                  const std::vector<Fields>& rows) {
  if (rows.empty()) return {};
  const auto& objective = reader.sweep().objective;
  const bool has_outdated =
      std::ranges::any_of(rows, [](const Fields& row) { return field(row, "current").real() == 0; });
  std::vector<Column> columns = {{"trial", "trial"}};
  if (!objective || objective->name != ranking.by)
    columns.push_back({ranking.by, ranking.by == "seconds" ? "seconds" : ""});
  if (objective) columns.push_back({objective->name, "objective"});
  for (const auto& [name, varies] : reader.parameters()) {
    const auto value_in = [&name = name](const Fields& row) {
      return field(field(row, "params").fields(), name).identity();
    };
    const bool differs =
        std::ranges::any_of(rows, [&](const Fields& row) { return value_in(row) != value_in(rows.front()); });
    if (varies || differs) {
      // A bare name means the fixed column, in --where as here.
      const bool is_taken = find_field(rows.front(), name) != nullptr || name == "attempts";
      columns.push_back({is_taken ? "params." + name : name, "params", name});
    }
  }
  for (const char* name : {"epochs", "seconds", "current"}) {
    const bool is_shown = std::ranges::find(columns, name, &Column::title) != columns.end();
    if (!is_shown && (has_outdated || std::string_view(name) != "current")) columns.push_back({name, name});
  }
  if (std::ranges::any_of(rows, [](const Fields& row) { return !field(row, "disturbed").is_null(); }))
    columns.push_back({"disturbed", "disturbed"});
  return columns;
}

std::vector<Column> data_columns(const SweepReader& reader, Format format) {
  std::vector<Column> columns;
  for (const char* name : {"trial", "objective", "epochs", "seconds", "current"})
    columns.push_back({name, name});
  if (format == Format::kJson) {
    columns.insert(columns.end(), {{"params", "params"}, {"metrics", "metrics"}, {"disturbed", "disturbed"}});
    return columns;
  }
  for (const StoredParameter& parameter : reader.parameters())
    columns.push_back({"params." + parameter.name, "params", parameter.name});
  for (const std::string& metric : reader.metric_names())
    columns.push_back({"metrics." + metric, "metrics", metric});
  columns.push_back({"disturbed", "disturbed"});
  return columns;
}

Value cell(const Fields& row, const Column& column, Format format) {
  if (column.field == "seconds" && format == Format::kTable) return display_seconds(field(row, "seconds"));
  if (column.member.empty()) return field(row, column.field);
  const Value* value = find_field(field(row, column.field).fields(), column.member);
  if (value == nullptr) return {};
  // Parameters are shown in full, so that they can be typed back.
  return format == Format::kTable ? Value(value->argument()) : *value;
}

}  // namespace

void write_leaders(const SweepReader& reader, const Ranking& ranking, Format format, std::FILE* out) {
  const std::vector<Fields> rows = load_rows(reader, ranking);
  const std::vector<Column> columns =
      format == Format::kTable ? table_columns(reader, ranking, rows) : data_columns(reader, format);
  std::vector<std::string> titles(columns.size());
  std::ranges::transform(columns, titles.begin(), &Column::title);
  const auto writer = make_table_writer(format, out);
  writer->begin(titles);
  for (std::size_t rank = 0; rank < rows.size(); ++rank) {
    std::vector<Value> cells(columns.size());
    std::ranges::transform(columns, cells.begin(), [&](const Column& column) {
      return column.field.empty() ? ranking.trials[rank].second : cell(rows[rank], column, format);
    });
    writer->add(cells);
  }
  writer->end();
}

}  // namespace sweep
