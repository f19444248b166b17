#include "orchestrator/store/query.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/results_table.h"

namespace sweep {
namespace {

constexpr std::string_view kOnlyReading = "a query may only read; `sweep delete` removes a sweep";

// ATTACH could create a file, and a pragma could lift query_only.
int refuse_side_effects(void*, int action, const char* name, const char* argument, const char*, const char*) {
  if (action == SQLITE_PRAGMA && argument != nullptr) {
    const std::string pragma = lowercase(name);
    return pragma.starts_with("table_") || pragma.starts_with("index_") ? SQLITE_OK : SQLITE_DENY;
  }
  return action == SQLITE_ATTACH || action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT ? SQLITE_DENY
                                                                                               : SQLITE_OK;
}

std::vector<std::string> column_names(const SweepReader& reader, bool with_hidden) {
  std::vector<std::string> names;
  for (const ResultColumn& column : result_columns(reader)) {
    if (with_hidden || !column.is_hidden) names.push_back(column.name);
  }
  return names;
}

std::string mend_for(const SweepReader& reader, std::string_view complaint) {
  constexpr std::string_view kNoColumn = "no such column: ";
  if (complaint.starts_with("no such table"))
    return "; there are results, sweeps, trials, attempts, epochs and metrics";
  if (!complaint.starts_with(kNoColumn)) return "; `sweep query --help` has examples";
  const std::string_view column = complaint.substr(kNoColumn.size());
  std::vector<std::string> names = column_names(reader, true);
  if (std::ranges::find(names, column) != names.end())
    return fmt::format("; it is in results, as {}", printable(double_quoted(column)));
  if (std::string hint = suggestion(column, names); !hint.empty()) return hint;
  names = column_names(reader, false);
  names.resize(std::min<std::size_t>(names.size(), 40));
  return "; text goes in 'single quotes', names with signs in \"double\" ones, and results has " +
         printable(join(names, ", "));
}

// SQLiteCpp would drop what follows the first statement, so the checks use SQLite directly.
void check_statement(sqlite3* connection, const std::string& sql) {
  int statements = 0;
  for (const char* rest = sql.c_str(); *rest != '\0';) {
    sqlite3_stmt* statement = nullptr;
    const int result = sqlite3_prepare_v2(connection, rest, -1, &statement, &rest);
    if (result != SQLITE_OK) throw SQLite::Exception(connection, result);
    if (statement == nullptr) continue;
    const bool only_reads = sqlite3_stmt_readonly(statement) != 0;
    sqlite3_finalize(statement);
    if (!only_reads) throw UsageError(std::string(kOnlyReading));
    ++statements;
  }
  if (statements != 1) throw UsageError("give one SQL statement, such as 'SELECT * FROM results'");
}

void stream_rows(Database& database, const std::string& sql, RowSink& sink) {
  check_statement(database.handle(), sql);
  SQLite::Statement statement(database.connection(), sql);
  std::vector<std::string> columns(static_cast<std::size_t>(statement.getColumnCount()));
  for (int index = 0; std::string & column : columns) column = statement.getColumnName(index++);
  // Stepped before anything is printed, since many mistakes show only then.
  statement.executeStep();
  sink.begin(columns);
  for (; statement.hasRow(); statement.executeStep()) sink.add(Row(statement).values());
  sink.end();
}

class RankingSink : public RowSink {
 public:
  explicit RankingSink(Ranking& ranking) : ranking_(ranking) {}
  void begin(const std::vector<std::string>&) override {}
  void add(const std::vector<Value>& row) override {
    ranking_.trials.emplace_back(row[0].integer().value_or(0), row[1]);
  }
  void end() override {}

 private:
  Ranking& ranking_;
};

std::string column_to_rank_by(const SweepReader& reader, const std::optional<std::string>& by) {
  const auto& objective = reader.sweep().objective;
  if (objective && (!by || *by == objective->name)) return "objective";
  const std::vector<std::string> metrics = reader.metric_names();
  const std::string seen =
      metrics.empty() ? "its trials reported none" : "its trials reported " + printable(join(metrics, ", "));
  if (!by) throw UsageError(fmt::format("this sweep names no metric to rank by; add --by METRIC ({})", seen));
  const std::vector<ResultColumn> columns = result_columns(reader);
  auto found = std::ranges::find_if(columns, [&](const ResultColumn& c) {
    return c.source == ResultColumn::Source::kMetric && c.key == *by;
  });
  if (found == columns.end()) found = std::ranges::find(columns, *by, &ResultColumn::name);
  if (found != columns.end()) return found->name;
  const std::string hint = suggestion(*by, metrics);
  throw UsageError(
      fmt::format("this sweep has no metric {}{}", in_quotes(*by), hint.empty() ? "; " + seen : hint));
}

}  // namespace

void run_query(const SweepReader& reader, const std::string& sql, RowSink& sink) {
  Database& database = reader.database();
  add_results_table(reader);
  sqlite3_set_authorizer(database.handle(), refuse_side_effects, nullptr);
  const std::unique_ptr<sqlite3, void (*)(sqlite3*)> lift(
      database.handle(), [](sqlite3* c) { sqlite3_set_authorizer(c, nullptr, nullptr); });
  // Otherwise SQLite reads a mistyped "params.unitz" as text, and the query quietly finds nothing.
  sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  try {
    stream_rows(database, sql, sink);
  } catch (const SQLite::Exception& error) {
    const int code = error.getErrorCode();
    const std::string complaint = error.what();
    if (code == SQLITE_AUTH || complaint.starts_with("cannot modify") ||
        complaint.ends_with("may not be modified")) {
      throw UsageError(std::string(kOnlyReading));
    }
    if (code != SQLITE_ERROR && code != SQLITE_TOOBIG && code != SQLITE_MISMATCH)
      throw DatabaseError(database.path(), code, complaint);
    throw UsageError(fmt::format("wrong SQL: {}{}", printable(complaint), mend_for(reader, complaint)));
  }
}

Ranking rank_trials(const SweepReader& reader, const RankingRequest& request) {
  const auto& objective = reader.sweep().objective;
  const std::string column = column_to_rank_by(reader, request.by);
  const bool by_objective = column == "objective" && objective;
  Ranking ranking{.by = by_objective ? objective->name : *request.by};
  ranking.goal = request.goal.value_or(by_objective ? objective->goal : usual_goal(ranking.by));
  RankingSink sink(ranking);
  run_query(reader,
            fmt::format("SELECT trial, {0} FROM results WHERE state = 'completed' AND (current OR {1}) AND "
                        "abs({0}) < 9e999 AND ({2}\n) "
                        "ORDER BY 2 {3}, trial LIMIT {4}",
                        double_quoted(column), request.with_outdated ? 1 : 0, request.where.value_or("1"),
                        ranking.goal == Goal::kMaximize ? "DESC" : "ASC", request.count),
            sink);
  return ranking;
}

}  // namespace sweep
