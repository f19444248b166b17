#include "orchestrator/app/claim.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/platform/termination.h"
#include "orchestrator/store/file_system.h"
#include "orchestrator/store/history.h"
#include "orchestrator/store/recipe.h"
#include "orchestrator/store/reconcile.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {
namespace {

constexpr Seconds kPatienceWithStrays = 60;

[[noreturn]] void refuse_second_runner(const StoredSweep& sweep) {
  throw EnvironmentError(describe_runner(sweep) +
                         "; watch it with `sweep status`, or end it with `sweep stop`");
}

SweepLock acquire_lock(Database& database, const std::string& name) {
  // The holder may be a runner that has not yet recorded itself, or one that is just going.
  for (int tries = 0; tries < 100; ++tries) {
    if (auto lock = SweepLock::try_acquire(sweep_folder(database.path(), name))) return std::move(*lock);
    const auto stored = find_sweep(database, name);
    if (stored && stored->activity != Activity::kIdle &&
        (stored->activity == Activity::kElsewhere || is_running(stored->run.process))) {
      refuse_second_runner(*stored);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  throw EnvironmentError(fmt::format(
      "another process holds the lock of sweep {}; `sweep status` shows its runner", in_quotes(name)));
}

void refuse_other_hosts(Database& database, const std::string& name, const ClaimOptions& options) {
  for (const StoredSweep& sweep : list_sweeps(database)) {
    if (options.take_over && (sweep.name == name || !options.respects_other_sweeps)) continue;
    if (sweep.activity != Activity::kElsewhere || (sweep.name != name && !database.is_on_network())) continue;
    throw EnvironmentError(fmt::format(
        "{}{}. {}", describe_runner(sweep),
        sweep.name == name ? "" : ", and only one host may write to a database on a network file system",
        options.take_over ? "Run this on that host" : "If that process is gone, add --take-over"));
  }
}

// Guardians do this when the orchestrator dies. Here it is for when they were killed too, or are not done
// yet.
void end_strays(const StoredRun& run) {
  // The process is alive although its lock is free when this database is a copy.
  if (run.pid_namespace_id != pid_namespace_id() || is_running(run.process)) return;
  const std::string entry = fmt::format("{}={}", kRunTokenVariable, run.token);
  const auto left = kill_until_gone([&] { return processes_with_variable(entry); }, kPatienceWithStrays);
  if (!left.empty()) {
    throw EnvironmentError(fmt::format("cannot end {}, left by the last run; try again when it is gone",
                                       describe_processes(left)));
  }
}

bool has_results(Database& database, std::int64_t sweep_id) {
  return !database
              .value(R"(SELECT 1 FROM trial_record WHERE sweep_id = ?1 AND state = 'completed'
                            UNION ALL SELECT 1 FROM epoch_record AS e JOIN trial_record USING (sweep_id, trial)
                            WHERE sweep_id = ?1 AND state != 'failed' LIMIT 1)",
                     {sweep_id})
              .is_null();
}

fs::path settled_path(const fs::path& file) {
  return fs::weakly_canonical(fs::absolute(file).parent_path()) / file.filename();
}

std::vector<std::string> check_changes(Database& database, const StoredSweep& stored, const SweepSpec& spec,
                                       bool accepted) {
  std::vector<std::string> warnings;
  // Without results there is nothing to mix up, and a first try is often wrong.
  if (!has_results(database, stored.id)) return warnings;
  std::vector<RecipeChange> changes = recipe_changes(stored.recipe, recipe_of(spec));
  // Two projects' files are often both called sweep.yaml.
  const fs::path& earlier_file = stored.run.source.path;
  if (fs::is_regular_file(earlier_file) &&
      earlier_file.parent_path() != settled_path(spec.source.path).parent_path()) {
    changes.push_back({"file", earlier_file, settled_path(spec.source.path), true});
  }
  // Naming the first metric, one that the trials reported, only ranks them.
  if (!stored.objective && spec.objective &&
      std::ranges::count(SweepReader(database, stored).metric_names(), spec.objective->name) > 0)
    std::erase_if(changes, [](const RecipeChange& change) { return change.setting == "metric"; });
  std::string differences;
  for (const RecipeChange& change : changes) {
    if (change.needs_consent && !accepted) {
      differences +=
          fmt::format("\n  {:8} was  {}\n  {:8} now  {}", change.setting, change.before, "", change.after);
    } else {
      warnings.push_back(fmt::format("'{}' was {} for the stored trials, and is now {}", change.setting,
                                     change.before, change.after));
    }
  }
  if (differences.empty()) return warnings;
  throw UsageError(
      fmt::format("sweep {} has results from other settings, which new trials could not be compared with:{}\n"
                  "Either\n"
                  "  keep both, as two sweeps:     add --sweep NEW_NAME, or change 'name' in the file\n"
                  "  go on with this one anyway:   add --accept-changes (a new metric or goal ranks the "
                  "stored epochs anew)\n"
                  "  drop the old results:         sweep delete --sweep {}",
                  in_quotes(stored.name), differences, shell_word(stored.name)));
}

// Whether a trial that was pruned under one would be under the other.
bool judge_alike(const std::optional<Objective>& a, const std::optional<Objective>& b) {
  return a && b && a->name == b->name && a->goal == b->goal;
}

std::string random_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

std::int64_t record_run(Database& database, const SweepSpec& spec) {
  database.execute(
      "INSERT INTO sweep_record (name, created_at) VALUES (?1, ?2) ON CONFLICT (name) DO NOTHING",
      {spec.name, utc_timestamp()});
  const Value sweep_id = database.value("SELECT id FROM sweep_record WHERE name = ?1", {spec.name});
  database.execute(
      R"(INSERT INTO run_record (sweep_id, config, config_path, overrides, database_folder, log_limit, token, host, pid,
                                              pid_start, pid_space, started_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
      {sweep_id, spec.source.text, settled_path(spec.source.path).string(), spec.source.overrides,
       database.path().parent_path().string(), spec.limits.log_bytes, random_token(), host_name(), ::getpid(),
       process_info(::getpid()).value_or(ProcessInfo()).start_ticks, pid_namespace_id(), utc_timestamp()});
  const auto& objective = spec.objective;
  database.execute(
      R"(UPDATE sweep_record SET run_id = last_insert_rowid(), description = nullif(?2, ''), method = ?9, metric = ?3,
                        goal = ?4, summary = ?5, planned = ?6, space = ?7, recipe = ?8, repeats = ?10 WHERE id = ?1)",
      {sweep_id, spec.description, objective ? Value(objective->name) : Value(),
       objective ? Value(name_of(objective->goal)) : Value(),
       objective ? Value(name_of(objective->summary)) : Value(), spec.planned_trials().value_or(-1),
       spec.space.identity(), recipe_of(spec), name_of(spec.method), spec.repeats});
  return sweep_id.integer().value();
}

void warn_of_unreported_metric(Database& database, Claim& claim) {
  const std::vector<std::string> names = SweepReader(database, claim.sweep).metric_names();
  const auto& objective = claim.sweep.objective;
  if (!objective || names.empty() || std::ranges::find(names, objective->name) != names.end()) return;
  const std::string hint = suggestion(objective->name, names);
  claim.warnings.push_back(fmt::format("no stored trial reported {}{}", in_quotes(objective->name),
                                       hint.empty() ? "; they reported " + join(names, ", ") : hint));
}

std::optional<std::string> latest_script_hash(Database& database, std::int64_t sweep_id) {
  const Value hash = database.value(
      "SELECT script_hash, max(started_at) FROM attempt_record WHERE sweep_id = ?1 AND script_hash IS NOT "
      "NULL",
      {sweep_id});
  return hash.is_null() ? std::nullopt : std::optional(hash.argument());
}

}  // namespace

Claim claim_sweep(Database& database, const SweepSpec& spec, const ClaimOptions& options) {
  Claim claim{.lock = acquire_lock(database, spec.name)};
  if (const auto earlier = find_sweep(database, spec.name); earlier && !earlier->run.has_ended) {
    if (runner_is_at_work(database, earlier->run)) refuse_second_runner(*earlier);
    end_strays(earlier->run);
  }
  database.transaction([&] {
    refuse_other_hosts(database, spec.name, options);
    const auto earlier = find_sweep(database, spec.name);
    if (earlier && !spec.slurm && !options.take_over) refuse_while_with_slurm(*earlier);
    if (earlier) claim.warnings = check_changes(database, *earlier, spec, options.accept_changes);
    const std::int64_t id = record_run(database, spec);
    if (!earlier || earlier->space != spec.space.identity() || earlier->repeats != spec.repeats)
      place_trials(database, id, spec.space, spec.repeats);
    if (earlier && (!earlier->run.has_ended || earlier->detached_attempts > 0))
      mark_lost(database, id, spec.slurm.has_value());
    if (earlier && earlier->objective != spec.objective) judge_again(database, id, spec.objective);
    if (options.retry_failed) reopen(database, id, State::kFailed);
    if (options.retry_pruned || (earlier && !judge_alike(earlier->objective, spec.objective)))
      reopen(database, id, State::kPruned);
    claim.sweep = find_sweep(database, spec.name).value();
    claim.history = load_history(database, claim.sweep, spec);
    warn_of_unreported_metric(database, claim);
    if (claim.history.count(State::kCompleted) > 0)
      claim.earlier_script_hash = latest_script_hash(database, id);
  });
  if (const auto aside = set_unknown_folders_aside(claim.sweep.folder, claim.history.next_number)) {
    claim.warnings.push_back("trial folders that the database does not know were renamed, as in " +
                             aside->string());
  }
  return claim;
}

}  // namespace sweep
