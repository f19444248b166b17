#include "orchestrator/store/query.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <cmath>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/prepared_statement.h"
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

std::string hint_for(const SweepReader& reader, std::string_view sqlite_message) {
  constexpr std::string_view kNoColumn = "no such column: ";
  if (sqlite_message.starts_with("no such table"))
    return "; there are results, sweeps, trials, attempts, epochs and metrics";
  if (!sqlite_message.starts_with(kNoColumn)) return "; `sweep query --help` has examples";
  std::string_view column = sqlite_message.substr(kNoColumn.size());
  // Newer versions of SQLite quote it, and add a guess of their own.
  if (column.starts_with('"')) column = column.substr(1, column.rfind('"') - 1);
  std::vector<std::string> names = column_names(reader, true);
  if (std::ranges::find(names, column) != names.end())
    return fmt::format("; it is in results, as {}", printable(double_quoted(column)));
  if (std::string hint = did_you_mean(column, names); !hint.empty()) return hint;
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

// Interrupts the connection's statements after some CPU time. Time spent waiting for a pager does not count.
class QueryTimer {
 public:
  QueryTimer(sqlite3* connection, Seconds limit)
      : connection_(connection), deadline_(thread_cpu_seconds() + limit) {
    constexpr int kInstructionsBetweenChecks = 10'000;
    sqlite3_progress_handler(
        connection_, kInstructionsBetweenChecks,
        [](void* timer) { return static_cast<const QueryTimer*>(timer)->has_expired() ? 1 : 0; }, this);
  }
  QueryTimer(const QueryTimer&) = delete;
  ~QueryTimer() { sqlite3_progress_handler(connection_, 0, nullptr, nullptr); }

  bool has_expired() const { return thread_cpu_seconds() > deadline_; }

 private:
  sqlite3* connection_;
  Seconds deadline_;
};

void stream_rows(Database& database, const std::string& sql, RowSink& sink) {
  check_statement(database.handle(), sql);
  PreparedStatement statement(database.connection(), sql);
  std::vector<std::string> columns(static_cast<std::size_t>(statement.getColumnCount()));
  for (int index = 0; std::string & column : columns) column = statement.getColumnName(index++);
  // Stepped before anything is printed, since many mistakes show only then.
  statement.executeStep();
  sink.begin(columns);
  for (; statement.hasRow(); statement.executeStep()) sink.add(statement.row().values());
  sink.end();
}

}  // namespace

void run_query(const SweepReader& reader, const std::string& sql, RowSink& sink,
               std::optional<Seconds> time_limit) {
  Database& database = reader.database();
  add_results_table(reader, sql);
  sqlite3_set_authorizer(database.handle(), refuse_side_effects, nullptr);
  const std::unique_ptr<sqlite3, void (*)(sqlite3*)> lift(
      database.handle(), [](sqlite3* c) { sqlite3_set_authorizer(c, nullptr, nullptr); });
  // Otherwise SQLite reads a mistyped "params.unitz" as text, and the query quietly finds nothing.
  sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  const QueryTimer timer(database.handle(), time_limit.value_or(INFINITY));
  try {
    stream_rows(database, sql, sink);
  } catch (const SQLite::Exception& error) {
    if (timer.has_expired()) {
      throw UsageError(fmt::format(
          "the query was stopped at its time limit of {}. Check that its joins have conditions and that any "
          "recursion ends, or raise the limit, as in --timeout 10m; 0 lifts it",
          format_duration(*time_limit)));
    }
    const int code = error.getErrorCode();
    const std::string sqlite_message = error.what();
    if (code == SQLITE_AUTH || sqlite_message.starts_with("cannot modify") ||
        sqlite_message.ends_with("may not be modified")) {
      throw UsageError(std::string(kOnlyReading));
    }
    if (code != SQLITE_ERROR && code != SQLITE_TOOBIG && code != SQLITE_MISMATCH)
      throw DatabaseError(database.path(), code, sqlite_message);
    throw UsageError(
        fmt::format("wrong SQL: {}{}", printable(sqlite_message), hint_for(reader, sqlite_message)));
  }
}

}  // namespace sweep
