#include "orchestrator/store/results_table.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/json.h"
#include "orchestrator/store/best_epoch.h"
#include "orchestrator/store/prepared_statement.h"

namespace sweep {
namespace {

using Source = ResultColumn::Source;

constexpr std::size_t kMaxColumns = 2000;  // SQLite's own limit
constexpr std::array kFixedColumns = {"trial",   "state",    "reason",  "objective",  "epochs",
                                      "seconds", "attempts", "current", "trial_seed", "trial_repeat"};
constexpr int kEpochsColumn = 4;
constexpr int kParamsColumn = kFixedColumns.size();

struct TableDefinition {
  SweepReader reader;
  std::vector<ResultColumn> columns;
  SweepReader::Causes causes;
};

struct Table : sqlite3_vtab {
  const TableDefinition& definition;
};

struct Cursor : sqlite3_vtab_cursor {
  explicit Cursor(const TableDefinition& of)
      : sqlite3_vtab_cursor{},
        definition(of),
        trials(
            of.reader.database().connection(),
            fmt::format(
                R"(SELECT trial, {}, {}, objective, CASE WHEN ?4 THEN epochs END, seconds, attempts, current, trial_seed,
                     trial_repeat, params, feasible, error, note FROM trials WHERE sweep = ?1 AND trial BETWEEN ?2 AND ?3)",
                of.reader.state_sql(), of.reader.reason_sql())),
        row(trials.row()) {}

  void step() {
    trials.executeStep();
    point.reset();
    best.reset();
  }

  // Parameters and metrics are looked up only for the cells that a query touches.
  Value cell(int index) {
    const ResultColumn& column = definition.columns[static_cast<std::size_t>(index)];
    if (column.source == Source::kFixed) return row.value(index);
    if (column.source == Source::kFeasible) return row.value(kParamsColumn + 1);
    if (column.source == Source::kError) return row.value(kParamsColumn + 2);
    if (column.source == Source::kNote) return row.value(kParamsColumn + 3);
    if (column.source == Source::kDisturbed) {
      const auto cause = definition.causes.find(row.integer(0));
      return cause == definition.causes.end() ? Value() : cause->second;
    }
    if (column.source == Source::kMemory) {
      return definition.reader.database().value(
          "SELECT max(peak_rss_bytes) FROM attempt_record WHERE sweep_id = ?1 AND trial = ?2 AND NOT "
          "is_discarded",
          {definition.reader.sweep().id, row.value(0)});
    }
    if (column.source == Source::kMetric) {
      return definition.reader.database().value(
          R"(SELECT value FROM metric_record WHERE sweep_id = ?1 AND trial = ?2
                                                     AND name_id = (SELECT id FROM metric_name WHERE sweep_id = ?1 AND name = ?3)
                                                   ORDER BY epoch DESC LIMIT 1)",
          {definition.reader.sweep().id, row.value(0), column.key});
    }
    if (column.source == Source::kBestEpoch || column.source == Source::kMetricAtBest) {
      if (!best) best = best_epoch(definition.reader, row.integer(0));
      return column.source == Source::kBestEpoch
                 ? best->epoch
                 : metric_at(definition.reader, row.integer(0), column.key, *best);
    }
    if (!point) point = parse_json(row.text(kParamsColumn)).value_or(Value());
    const Value* value = find_path(point->fields(), column.key);
    return value == nullptr ? Value() : *value;
  }

  const TableDefinition& definition;
  PreparedStatement trials;
  Row row;
  std::optional<Value> point;
  std::optional<BestEpoch> best;
};

Cursor& cursor_of(sqlite3_vtab_cursor* cursor) {
  return *static_cast<Cursor*>(cursor);
}

// Exceptions must not pass through SQLite.
template <typename Action>
int guarded(sqlite3_vtab* table, Action action) {
  try {
    action();
    return SQLITE_OK;
  } catch (const std::exception& error) {
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = sqlite3_mprintf("%s", error.what());
    return SQLITE_IOERR;
  }
}

void set_result(sqlite3_context* context, const Value& value) {
  if (value.is_null()) return sqlite3_result_null(context);
  if (value.kind() == Value::Kind::kReal) return sqlite3_result_double(context, value.real());
  if (value.kind() == Value::Kind::kBoolean) return sqlite3_result_int(context, value.real() != 0 ? 1 : 0);
  if (const auto integer = value.integer()) return sqlite3_result_int64(context, *integer);
  const std::string text = value.kind() == Value::Kind::kText ? value.argument() : value.json();
  sqlite3_result_text(context, text.data(), static_cast<int>(text.size()), SQLITE_TRANSIENT);
}

int connect(sqlite3* connection, void* data, int, const char* const*, sqlite3_vtab** table, char**) {
  const auto& definition = *static_cast<const TableDefinition*>(data);
  std::vector<std::string> columns;
  for (const ResultColumn& column : definition.columns) {
    // With a type, '1' equals 1 as it does in the views.
    const bool is_number = column.source == Source::kFixed
                               ? column.name != "state" && column.name != "reason"
                               : column.source != Source::kParameter && column.source < Source::kError;
    columns.push_back(double_quoted(column.name) + (is_number ? " NUMERIC" : "") +
                      (column.is_hidden ? " HIDDEN" : ""));
  }
  const int result =
      sqlite3_declare_vtab(connection, fmt::format("CREATE TABLE results ({})", join(columns, ", ")).c_str());
  if (result == SQLITE_OK) *table = new Table{{}, definition};
  return result;
}

// A join on `trial` looks up one row. SQLite still checks the condition itself.
int plan(sqlite3_vtab*, sqlite3_index_info* query) {
  query->estimatedCost = 1e6;
  query->idxNum =
      static_cast<int>(query->colUsed >> kEpochsColumn & 1);  // counting them is most of a scan's cost
  for (int i = 0; i < query->nConstraint; ++i) {
    const auto& constraint = query->aConstraint[i];
    if (constraint.usable == 0 || constraint.iColumn != 0 || constraint.op != SQLITE_INDEX_CONSTRAINT_EQ)
      continue;
    query->aConstraintUsage[i].argvIndex = 1;
    query->estimatedCost = 10;
    query->estimatedRows = 1;
    break;
  }
  return SQLITE_OK;
}

int start(sqlite3_vtab_cursor* base, int needs_epochs, const char*, int count, sqlite3_value** trial) {
  return guarded(base->pVtab, [&] {
    Cursor& cursor = cursor_of(base);
    cursor.trials.reset();
    cursor.trials.bind(1, cursor.definition.reader.sweep().name);
    cursor.trials.bind(2, count == 0 ? 0 : std::int64_t{sqlite3_value_int64(*trial)});
    cursor.trials.bind(3, count == 0 ? INT64_MAX : std::int64_t{sqlite3_value_int64(*trial)});
    cursor.trials.bind(4, needs_epochs);
    cursor.step();
  });
}

// With no xCreate, the table exists under the module's name without being created.
constexpr sqlite3_module kModule = {
    .xConnect = connect,
    .xBestIndex = plan,
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete static_cast<Table*>(table);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
          return guarded(table, [&] { *cursor = new Cursor(static_cast<Table*>(table)->definition); });
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &cursor_of(cursor);
          return SQLITE_OK;
        },
    .xFilter = start,
    .xNext =
        [](sqlite3_vtab_cursor* cursor) { return guarded(cursor->pVtab, [&] { cursor_of(cursor).step(); }); },
    .xEof = [](sqlite3_vtab_cursor* cursor) { return cursor_of(cursor).trials.hasRow() ? 0 : 1; },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int index) {
          return guarded(cursor->pVtab, [&] { set_result(context, cursor_of(cursor).cell(index)); });
        },
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
          return guarded(cursor->pVtab, [&] { *id = cursor_of(cursor).row.integer(0); });
        },
};

}  // namespace

bool is_fixed_column(std::string_view name) {
  return std::ranges::find(kFixedColumns, name) != kFixedColumns.end();
}

std::vector<ResultColumn> result_columns(const SweepReader& reader) {
  std::vector<ResultColumn> columns;
  std::set<std::string> taken;  // SQL does not tell `lr` from `LR`
  const auto add = [&](const ResultColumn& column) {
    const bool is_free = taken.insert(lowercase(column.name)).second;
    if (is_free && columns.size() < kMaxColumns) columns.push_back(column);
    return is_free;
  };
  const auto add_qualified = [&](const std::string& prefix, Source source, const std::string& key,
                                 bool is_hidden = false) {
    std::string name = prefix + key;
    for (int copy = 2; !add({name, source, key, is_hidden}); ++copy)
      name = fmt::format("{}{}:{}", prefix, key, copy);
  };
  for (const std::string name : kFixedColumns)
    add({.name = name, .is_hidden = name == "trial_repeat" && reader.sweep().repeats == 1});
  // Without constraints, a parameter or a metric keeps this bare name.
  const bool has_constraints = !reader.sweep().constraints.empty();
  if (has_constraints) add({"feasible", Source::kFeasible, "feasible"});
  for (const StoredParameter& parameter : reader.parameters())
    add_qualified("params.", Source::kParameter, parameter.name);
  for (const std::string& metric : reader.metric_names()) add_qualified("metrics.", Source::kMetric, metric);
  for (const ResultColumn& column : std::vector(columns.begin() + kFixedColumns.size(), columns.end())) {
    add({column.key, column.source, column.key, true});
  }
  // These come last, so that a parameter or a metric keeps its bare name.
  const bool is_hidden = !scores_by_best_epoch(reader);
  add_qualified("", Source::kBestEpoch, "best_epoch", is_hidden);
  for (const std::string& metric : reader.metric_names())
    add_qualified("best.", Source::kMetricAtBest, metric, is_hidden);
  if (!has_constraints) add_qualified("", Source::kFeasible, "feasible", true);
  const bool is_memory_an_objective =
      std::ranges::count(reader.sweep().objectives(), kPeakMemory, &Criterion::name) > 0;
  add_qualified("", Source::kMemory, std::string(kPeakMemory), !is_memory_an_objective);
  const auto no_trial_has = [&](const char* condition) {
    return reader.database()
        .value(fmt::format("SELECT 1 FROM trial_record WHERE sweep_id = ?1 AND {} LIMIT 1", condition),
               {reader.sweep().id})
        .is_null();
  };
  add_qualified("", Source::kError, "error", no_trial_has("state = 'failed'"));
  add_qualified("", Source::kNote, "note", no_trial_has("note IS NOT NULL"));
  if (reader.diagnose()) add_qualified("", Source::kDisturbed, "disturbed", true);
  return columns;
}

void add_results_table(const SweepReader& reader, std::string_view sql) {
  const bool needs_causes = reader.diagnose() && lowercase(sql).find("disturbed") != std::string::npos;
  sqlite3_create_module_v2(
      reader.database().handle(), "results", &kModule,
      new TableDefinition{reader, result_columns(reader),
                          needs_causes ? reader.diagnose()(reader) : SweepReader::Causes()},
      [](void* definition) { delete static_cast<TableDefinition*>(definition); });
}

}  // namespace sweep
