#include "orchestrator/store/step_writer.h"

#include <SQLiteCpp/Statement.h>

#include <algorithm>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

// Most of an insert's cost is in starting the statement, so one statement inserts many rows.
constexpr std::size_t kRowsPerInsert = 64;

std::string insert_sql(std::size_t rows) {
  return "INSERT OR REPLACE INTO step_record VALUES " +
         join(std::vector<std::string>(rows, "(?1, ?2, ?, ?, ?, ?, ?, ?)"), ", ");
}

}  // namespace

void StepWriter::add(std::int64_t trial, const StepReport& report) {
  if (report.is_first) {
    const StepFigure& first = report.figures.front();
    const Value seconds = database_.value(
        R"(SELECT seconds FROM step_record WHERE sweep_id = ?1 AND trial = ?2 AND name_id = ?3 AND step < ?4
           ORDER BY step DESC LIMIT 1)",
        {sweep_id_, trial, ids_.id_of(first.metric.name), first.step});
    earlier_seconds_[trial] = seconds.is_null() ? 0 : seconds.real();
  }
  std::vector<NumberedFigure> unwritten;
  unwritten.reserve(report.figures.size());
  for (const StepFigure& figure : report.figures) {
    const std::int64_t name_id = ids_.id_of(figure.metric.name);
    if (figure.supersedes) {
      insert(trial, unwritten);
      unwritten.clear();
      database_.execute(R"(DELETE FROM step_record WHERE sweep_id = ?1 AND trial = ?2 AND name_id = ?3
                             AND (source < ?4 OR source = ?4 AND step >= ?5))",
                        {sweep_id_, trial, name_id, static_cast<int>(figure.metric.source), figure.step});
    }
    unwritten.push_back({name_id, &figure});
  }
  insert(trial, unwritten);
}

void StepWriter::insert(std::int64_t trial, std::span<NumberedFigure> figures) {
  static const std::string kInsertMany = insert_sql(kRowsPerInsert);
  static const std::string kInsertOne = insert_sql(1);
  const Seconds earlier_seconds = earlier_seconds_[trial];
  // In the order of the key, which keeps the pages in the cache.
  std::ranges::stable_sort(figures, {}, &NumberedFigure::name_id);
  while (!figures.empty()) {
    const std::size_t count = figures.size() >= kRowsPerInsert ? kRowsPerInsert : 1;
    database_.execute_bound(count == 1 ? kInsertOne : kInsertMany, [&](SQLite::Statement& statement) {
      int index = 0;
      statement.bind(++index, sweep_id_);
      statement.bind(++index, trial);
      for (const auto& [name_id, figure] : figures.first(count)) {
        statement.bind(++index, name_id);
        statement.bind(++index, figure->step);
        statement.bind(++index, figure->metric.value);
        statement.bind(++index, earlier_seconds + figure->seconds);
        statement.bind(++index, static_cast<int>(figure->metric.source));
        statement.bind(++index, figure->epoch);
      }
    });
    figures = figures.subspan(count);
  }
}

}  // namespace sweep
