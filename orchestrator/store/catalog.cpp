#include "orchestrator/store/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/json.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/store/files.h"
#include "orchestrator/store/result_settings.h"

namespace sweep {
namespace {

// If the project was moved or copied along with its database, this finds the sweep file in the new folder.
fs::path follow_move(const fs::path& file, const fs::path& old_folder, const fs::path& new_folder) {
  const fs::path relative = file.lexically_relative(old_folder);
  std::error_code ignored;
  const bool came_along = !relative.empty() && fs::exists(new_folder / relative, ignored);
  return came_along ? (new_folder / relative).lexically_normal() : file;
}

std::int64_t count_detached_attempts(Database& database, std::int64_t sweep_id) {
  return database
      .value(R"(SELECT count(*) FROM attempt_record INDEXED BY attempts_with_slurm
                           WHERE sweep_id = ?1 AND queued_at IS NOT NULL AND state IN ('queued', 'running'))",
             {sweep_id})
      .integer()
      .value_or(0);
}

std::vector<Value> items_in(const std::string& json) {
  return parse_json(json).value_or(Value()).items();
}

Goal goal_named(std::string_view name) {
  return name == name_of(Goal::kMaximize) ? Goal::kMaximize : Goal::kMinimize;
}

// The row has `other_objectives`, `constraints`, `time_budget` and `range_ends`, from column `first` on.
void read_search_columns(const Row& row, int first, StoredSweep& sweep) {
  for (const Value& each : items_in(row.text(first)))
    sweep.other_objectives.push_back(
        {field(each.fields(), "name").argument(), goal_named(field(each.fields(), "goal").argument())});
  for (const Value& each : items_in(row.text(first + 1))) sweep.constraints.push_back(each.argument());
  if (!row.is_null(first + 2)) sweep.time_budget = row.real(first + 2);
  for (const Value& each : items_in(row.text(first + 3))) {
    const Fields& end = each.fields();
    sweep.range_ends.push_back({field(end, "parameter").argument(), field(end, "is_upper").real() != 0,
                                field(end, "limit").real(), field(end, "zone").real(),
                                field(end, "remedy").argument()});
  }
}

void write_search_columns(Database& database, const Value& sweep_id, const SweepSpec& spec) {
  std::vector<Value> objectives;
  for (const auto& [name, goal] : spec.other_objectives)
    objectives.emplace_back(Fields{{"name", name}, {"goal", name_of(goal)}});
  std::vector<std::string> constraints;
  for (const ResultConstraint& each : spec.constraints) constraints.push_back(each.condition->text());
  std::vector<Value> ends;
  for (const auto& [parameter, is_upper, limit, zone, remedy] : movable_range_ends(spec.space))
    ends.emplace_back(Fields{{"parameter", parameter},
                             {"is_upper", is_upper},
                             {"limit", limit},
                             {"zone", zone},
                             {"remedy", remedy}});
  database.execute(
      R"(UPDATE sweep_record SET other_objectives = ?2, constraints = ?3, time_budget = ?4, range_ends = ?5,
                        is_replication = ?6, is_watched = ?7 WHERE id = ?1)",
      {sweep_id, objectives, constraints, spec.time_budget, ends, spec.source.is_replication,
       spec.source.is_watched});
}

std::vector<StoredSweep> load_sweeps(Database& database, const Value& name) {
  std::vector<StoredSweep> sweeps;
  database.each_row(
      R"(SELECT id, name, created_at, description, method, planned, space, recipe, run_id, metric, goal, summary, repeats,
                       averages_folds, other_objectives, constraints, time_budget, range_ends
         FROM sweep_record WHERE ?1 IS NULL OR name = ?1 ORDER BY run_id)",
      {name}, [&](const Row& row) {
        StoredSweep& sweep = sweeps.emplace_back(StoredSweep{
            .id = row.integer(0),
            .name = row.text(1),
            .created_at = row.text(2),
            .description = row.text(3),
            .method = row.text(4),
            .planned = row.integer(5) < 0 ? std::nullopt : std::optional(row.integer(5)),
            .repeats = static_cast<int>(row.integer(12)),
            .space = row.text(6),
            .result_settings = parse_json(row.text(7)).value_or(Value()).fields(),
            .folder = sweep_folder(database.path(), row.text(1)),
            .run = load_run(database, row.integer(8)),
        });
        sweep.activity = sweep.run.has_ended
                             ? Activity::kIdle
                             : database.host().activity_of(sweep.run.runner, database.path(), sweep.folder);
        sweep.detached_attempts = count_detached_attempts(database, sweep.id);
        read_search_columns(row, 14, sweep);
        if (row.is_null(9)) return;
        sweep.objective = {row.text(9), goal_named(row.text(10)),
                           row.text(11) == name_of(Summary::kBest) ? Summary::kBest : Summary::kLast,
                           row.integer(13) != 0};
      });
  return sweeps;
}

std::string random_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

}  // namespace

std::string space_identity(const SweepSpec& spec) {
  std::string identity = spec.space.identity();
  for (const RequestedPoint& each : spec.start_points) {
    if (!each.coordinates || spec.source.is_replication) identity += fmt::format("; with {}", each.key);
  }
  return identity;
}

StoredRun load_run(Database& database, std::int64_t id) {
  StoredRun run;
  database.each_row(
      R"(SELECT config, config_path, database_folder, overrides, log_limit, token, host, pid, pid_start, pid_space,
                              started_at, ended_at, snapshot, snapshot_workdir, s.name, s.is_replication, s.is_watched
                       FROM run_record AS r LEFT JOIN sweep_record AS s ON s.id = sweep_id WHERE r.id = ?1)",
      {id}, [&](const Row& row) {
        run = {
            .id = id,
            .source = {.path = follow_move(row.text(1), row.text(2), database.path().parent_path()),
                       .text = row.text(0),
                       .is_replication = row.integer(15) != 0,
                       .is_watched = row.integer(16) != 0},
            .log_limit = row.integer(4),
            .token = row.text(5),
            .runner = {row.text(6), row.text(9), static_cast<int>(row.integer(7)), row.integer(8)},
            .started_at = row.text(10),
            .has_ended = !row.is_null(11),
        };
        if (!row.is_null(12))
          run.source.snapshot = {
              (sweep_folder(database.path(), row.text(14)) / row.text(12)).lexically_normal(), row.text(13)};
        const Value overrides = parse_json(row.text(3)).value_or(Value());
        for (const Value& each : overrides.items()) run.source.overrides.push_back(each.argument());
      });
  return run;
}

bool has_run(Database& database, std::int64_t sweep_id, const std::string& token) {
  return !database.value("SELECT 1 FROM run_record WHERE sweep_id = ?1 AND token = ?2", {sweep_id, token})
              .is_null();
}

std::vector<StoredSweep> list_sweeps(Database& database) {
  return load_sweeps(database, {});
}

std::optional<StoredSweep> find_sweep(Database& database, const std::string& name) {
  auto found = load_sweeps(database, name);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::optional<StoredSweep> find_replication(Database& database, const std::string& sweep) {
  auto found = find_sweep(database, replication_name(sweep));
  return found && found->run.source.is_replication ? found : std::nullopt;
}

StoredSweep choose_sweep(Database& database, const std::optional<std::string>& name) {
  std::vector<std::string> names;
  database.each_row("SELECT name FROM sweep_record ORDER BY NOT is_replication, run_id", {},
                    [&](const Row& row) { names.push_back(row.text(0)); });
  if (names.empty())
    throw UsageError(
        fmt::format("{} holds no sweep; start one with `sweep run FILE`", database.path().string()));
  const std::string wanted = name.value_or(names.back());
  if (auto found = find_sweep(database, wanted)) return std::move(*found);
  const std::string hint = did_you_mean(wanted, names);
  throw UsageError(fmt::format("{} has no sweep {}{}", database.path().string(), in_quotes(wanted),
                               hint.empty() ? "; `sweep list` shows its sweeps" : hint));
}

std::int64_t record_run(Database& database, const SweepSpec& spec, const Runner& runner) {
  database.execute(
      "INSERT INTO sweep_record (name, created_at) VALUES (?1, ?2) ON CONFLICT (name) DO NOTHING",
      {spec.name, utc_timestamp()});
  const Value sweep_id = database.value("SELECT id FROM sweep_record WHERE name = ?1", {spec.name});
  database.execute(
      R"(INSERT INTO run_record (sweep_id, config, config_path, overrides, database_folder, log_limit, token, host, pid,
                                              pid_start, pid_space, started_at, snapshot, snapshot_workdir)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), nullif(?, '')))",
      {sweep_id, spec.source.text, stored_sweep_file_path(spec.source.path).string(), spec.source.overrides,
       database.path().parent_path().string(), spec.limits.log_bytes, random_token(), runner.host, runner.pid,
       runner.start_ticks, runner.pid_namespace, utc_timestamp(),
       spec.source.snapshot.folder.lexically_relative(sweep_folder(database.path(), spec.name)).string(),
       spec.source.snapshot.workdir.string()});
  const auto& objective = spec.objective;
  database.execute(
      R"(UPDATE sweep_record SET run_id = last_insert_rowid(), description = nullif(?2, ''), method = ?9, metric = ?3,
                        goal = ?4, summary = ?5, planned = ?6, space = ?7, recipe = ?8, repeats = ?10,
                        averages_folds = ?11 WHERE id = ?1)",
      {sweep_id, spec.description, objective ? Value(objective->name) : Value(),
       objective ? Value(name_of(objective->goal)) : Value(),
       objective ? Value(name_of(objective->summary)) : Value(), spec.planned_trials().value_or(-1),
       space_identity(spec), result_settings_of(spec), name_of(spec.method), spec.repeats,
       objective && objective->averages_folds});
  write_search_columns(database, sweep_id, spec);
  return sweep_id.integer().value();
}

}  // namespace sweep
