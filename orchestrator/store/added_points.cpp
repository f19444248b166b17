#include "orchestrator/store/added_points.h"

#include <algorithm>

#include "orchestrator/model/json.h"

namespace sweep {
namespace {

struct AddedRow {
  std::int64_t id = 0;
  Fields given;
  std::optional<RequestedPoint> point;
  bool is_waiting = false;
};

constexpr const char* kIsWaiting =
    R"(position IS NOT NULL AND
       position NOT IN (SELECT position FROM trial_record WHERE sweep_id = ?1 AND position IS NOT NULL))";

std::vector<AddedRow> load_added_rows(Database& database, std::int64_t sweep_id, const Space& space,
                                      std::int64_t after) {
  static const std::string kQuery = std::string("SELECT id, given, params, ") + kIsWaiting +
                                    " FROM added_point WHERE sweep_id = ?1 AND id > ?2 ORDER BY id";
  std::vector<AddedRow> rows;
  database.each_row(kQuery, {sweep_id, after}, [&](const Row& row) {
    const Fields given = parse_json(row.text(1)).value_or(Value()).fields();
    rows.push_back({row.integer(0), given,
                    restore_point(space, given, parse_json(row.text(2)).value_or(Value()).fields()),
                    row.integer(3) != 0});
  });
  return rows;
}

}  // namespace

void insert_added_point(Database& database, std::int64_t sweep_id, const Fields& given,
                        const RequestedPoint& point) {
  database.execute("INSERT INTO added_point (sweep_id, given, params, position) VALUES (?, ?, ?, ?)",
                   {sweep_id, given, point.point, point.key});
}

std::vector<RequestedPoint> AddedPointReader::read_new(Database& database) {
  std::vector<RequestedPoint> points;
  for (AddedRow& row : load_added_rows(database, sweep_id_, *space_, last_id_)) {
    last_id_ = row.id;
    if (row.point && std::ranges::count(points, row.point->key, &RequestedPoint::key) == 0)
      points.push_back(std::move(*row.point));
  }
  return points;
}

std::vector<Fields> update_added_points(Database& database, std::int64_t sweep_id, const Space& space) {
  std::vector<Fields> dropped;
  for (const AddedRow& row : load_added_rows(database, sweep_id, space, 0)) {
    if (!row.point && row.is_waiting) {
      database.execute("DELETE FROM added_point WHERE id = ?1", {row.id});
      dropped.push_back(row.given);
    } else {
      database.execute("UPDATE added_point SET position = ?2 WHERE id = ?1",
                       {row.id, row.point ? Value(row.point->key) : Value()});
    }
  }
  return dropped;
}

void update_planned_trials(Database& database, std::int64_t sweep_id, const SweepSpec& spec) {
  const std::vector<RequestedPoint> added = AddedPointReader(sweep_id, spec.space).read_new(database);
  if (added.empty()) return;
  database.execute("UPDATE sweep_record SET planned = ?2 WHERE id = ?1 AND planned > 0",
                   {sweep_id, spec.planned_trials(added).value_or(-1)});
}

std::int64_t count_waiting_points(Database& database, std::int64_t sweep_id) {
  static const std::string kQuery =
      std::string("SELECT count(DISTINCT position) FROM added_point WHERE sweep_id = ?1 AND ") + kIsWaiting;
  return database.value(kQuery, {sweep_id}).integer().value_or(0);
}

}  // namespace sweep
