#include "orchestrator/store/catalog.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/json.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/store/sweep_lock.h"

namespace sweep {
namespace {

// When a project was moved or copied with its database, its sweep file went along.
fs::path follow_move(const fs::path& file, const fs::path& old_folder, const fs::path& new_folder) {
  const fs::path relative = file.lexically_relative(old_folder);
  std::error_code ignored;
  const bool came_along = !relative.empty() && fs::exists(new_folder / relative, ignored);
  return came_along ? (new_folder / relative).lexically_normal() : file;
}

Activity activity_of(const Database& database, const StoredSweep& sweep) {
  if (sweep.run.has_ended) return Activity::kIdle;
  if (sweep.run.host != host_name()) return Activity::kElsewhere;
  return SweepLock::is_held(sweep.folder) || runner_is_at_work(database, sweep.run) ? Activity::kRunning
                                                                                    : Activity::kDead;
}

std::int64_t count_left_with_slurm(Database& database, std::int64_t sweep_id) {
  return database
      .value(R"(SELECT count(*) FROM attempt_record INDEXED BY attempts_with_slurm
                           WHERE sweep_id = ?1 AND queued_at IS NOT NULL AND state IN ('queued', 'running'))",
             {sweep_id})
      .integer()
      .value_or(0);
}

std::vector<StoredSweep> load_sweeps(Database& database, const Value& name) {
  std::vector<StoredSweep> sweeps;
  database.each_row(
      R"(SELECT id, name, created_at, description, method, planned, space, recipe, run_id, metric, goal, summary, repeats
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
            .recipe = parse_json(row.text(7)).value_or(Value()).fields(),
            .folder = sweep_folder(database.path(), row.text(1)),
            .run = load_run(database, row.integer(8)),
        });
        sweep.activity = activity_of(database, sweep);
        sweep.detached_attempts = count_left_with_slurm(database, sweep.id);
        if (row.is_null(9)) return;
        sweep.objective = {row.text(9),
                           row.text(10) == name_of(Goal::kMaximize) ? Goal::kMaximize : Goal::kMinimize,
                           row.text(11) == name_of(Summary::kBest) ? Summary::kBest : Summary::kLast};
      });
  return sweeps;
}

}  // namespace

StoredRun load_run(Database& database, std::int64_t id) {
  StoredRun run;
  database.each_row(
      R"(SELECT config, config_path, database_folder, overrides, log_limit, token, host, pid, pid_start, pid_space,
                              started_at, ended_at FROM run_record WHERE id = ?1)",
      {id}, [&](const Row& row) {
        run = {
            .id = id,
            .source = {.path = follow_move(row.text(1), row.text(2), database.path().parent_path()),
                       .text = row.text(0)},
            .log_limit = row.integer(4),
            .token = row.text(5),
            .host = row.text(6),
            .process = {.pid = static_cast<pid_t>(row.integer(7)), .start_ticks = row.integer(8)},
            .pid_namespace_id = row.text(9),
            .started_at = row.text(10),
            .has_ended = !row.is_null(11),
        };
        const Value overrides = parse_json(row.text(3)).value_or(Value());
        for (const Value& each : overrides.items()) run.source.overrides.push_back(each.argument());
      });
  return run;
}

std::vector<StoredSweep> list_sweeps(Database& database) {
  return load_sweeps(database, {});
}

std::optional<StoredSweep> find_sweep(Database& database, const std::string& name) {
  auto found = load_sweeps(database, name);
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

StoredSweep choose_sweep(Database& database, const std::optional<std::string>& name) {
  std::vector<std::string> names;
  database.each_row("SELECT name FROM sweep_record ORDER BY run_id", {},
                    [&](const Row& row) { names.push_back(row.text(0)); });
  if (names.empty())
    throw UsageError(
        fmt::format("{} holds no sweep; start one with `sweep run FILE`", database.path().string()));
  const std::string wanted = name.value_or(names.back());
  if (auto found = find_sweep(database, wanted)) return std::move(*found);
  const std::string hint = suggestion(wanted, names);
  throw UsageError(fmt::format("{} has no sweep {}{}", database.path().string(), in_quotes(wanted),
                               hint.empty() ? "; `sweep list` shows its sweeps" : hint));
}

void delete_sweep(Database& database, const StoredSweep& sweep) {
  const auto lock = SweepLock::try_acquire(sweep.folder);
  if (!lock) throw EnvironmentError(describe_runner(sweep) + "; `sweep stop` it first");
  database.transaction([&] {
    for (const char* table : {"usage_record", "metric_record", "epoch_record", "attempt_record",
                              "trial_record", "metric_name", "parameter_name", "run_record"}) {
      database.execute(fmt::format("DELETE FROM {} WHERE sweep_id = ?1", table), {sweep.id});
    }
    database.execute("DELETE FROM sweep_record WHERE id = ?1", {sweep.id});
  });
  std::error_code error;
  fs::remove_all(sweep.folder, error);
  // On NFS the open lock file lingers under another name, and keeps the emptied folder.
  if (error && error != std::errc::directory_not_empty) {
    throw_system_error("the sweep's rows are deleted, but not all of " + sweep.folder.string(),
                       error.value());
  }
}

void refuse_while_with_slurm(const StoredSweep& sweep) {
  if (sweep.detached_attempts == 0) return;
  throw EnvironmentError(
      fmt::format("sweep {} has left {} with Slurm; `sweep stop` on a login node cancels them. If they are "
                  "gone, or this is a copy, add --take-over",
                  in_quotes(sweep.name), count_with_noun(sweep.detached_attempts, "job")));
}

bool runner_is_at_work(const Database& database, const StoredRun& run) {
  return !run.has_ended && run.pid_namespace_id == pid_namespace_id() && run.process.pid != ::getpid() &&
         is_running(run.process) && has_open(run.process.pid, database.path());
}

std::string describe_runner(const StoredSweep& sweep) {
  return fmt::format("sweep {} is being run by pid {} on {}, since {}", in_quotes(sweep.name),
                     sweep.run.process.pid, printable(sweep.run.host), sweep.run.started_at);
}

}  // namespace sweep
