#include "orchestrator/app/claim.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "orchestrator/app/executors.h"
#include "orchestrator/app/ownership.h"
#include "orchestrator/app/sweep_changes.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/app/trial_folders.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/history.h"
#include "orchestrator/store/reconcile.h"
#include "orchestrator/store/result_settings.h"
#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/store/trial_warnings.h"

namespace sweep {
namespace {

void refuse_other_hosts(Database& database, const std::string& name, const ClaimOptions& options) {
  for (const StoredSweep& sweep : list_sweeps(database)) {
    if (options.take_over && (sweep.name == name || !options.takes_over_this_sweep_only)) continue;
    if (sweep.activity != Activity::kElsewhere || (sweep.name != name && !database.is_on_network())) continue;
    throw EnvironmentError(fmt::format(
        "{}{}. {}", describe_runner(sweep),
        sweep.name == name ? "" : ", and only one host may write to a database on a network file system",
        options.take_over ? "Run this on that host" : "If that process is gone, add --take-over"));
  }
}

// Whether a trial that was pruned under one objective would also be pruned under the other.
bool prunes_alike(const std::optional<Objective>& a, const std::optional<Objective>& b) {
  return a && b && a->name == b->name && a->goal == b->goal;
}

void warn_of_unreported_metric(Database& database, Claim& claim) {
  const std::vector<std::string> names = SweepReader(database, claim.sweep).metric_names();
  const auto& objective = claim.sweep.objective;
  if (!objective || names.empty() || std::ranges::find(names, objective->name) != names.end()) return;
  if (std::ranges::find(names, reported_metric_of(objective->name)) != names.end()) return;
  const std::string hint = did_you_mean(objective->name, names);
  claim.warnings.push_back(fmt::format("no stored trial reported {}{}", in_quotes(objective->name),
                                       hint.empty() ? "; they reported " + join(names, ", ") : hint));
}

}  // namespace

Claim claim_sweep(Database& database, const SweepSpec& spec, const ClaimOptions& options) {
  Claim claim{.lock = lock_sweep(database, spec.name)};
  database.transaction([&] {
    refuse_other_hosts(database, spec.name, options);
    const auto earlier = find_sweep(database, spec.name);
    if (earlier && !can_adopt_attempts(spec) && !options.take_over) refuse_if_detached(*earlier);
    if (earlier) claim.warnings = check_changes(database, *earlier, spec, options.accept_changes);
    const std::int64_t id = record_run(database, spec, this_runner());
    if (!earlier || earlier->space != spec.space.identity() || earlier->repeats != spec.repeats)
      update_trial_keys(database, id, spec.space, spec.repeats);
    if (earlier && (!earlier->run.has_ended || earlier->detached_attempts > 0))
      mark_lost(database, id, can_adopt_attempts(spec));
    // The stored warnings are about the metric that ranked the trials.
    if (earlier && earlier->objective && spec.objective &&
        reported_metric_of(earlier->objective->name) != reported_metric_of(spec.objective->name))
      remove_warnings(database, id, WarningSubject::kFigures);
    if (earlier && has_pruning_changed(earlier->result_settings, spec))
      remove_warnings(database, id, WarningSubject::kPruning);
    if (earlier && earlier->objective != spec.objective) rejudge_trials(database, id, spec.objective);
    if (options.retry_failed) reopen(database, id, State::kFailed);
    if (options.retry_pruned || (earlier && !prunes_alike(earlier->objective, spec.objective)))
      reopen(database, id, State::kPruned);
    claim.sweep = find_sweep(database, spec.name).value();
    claim.history = load_history(database, claim.sweep, spec);
    warn_of_unreported_metric(database, claim);
    if (claim.history.count(State::kCompleted) > 0)
      claim.earlier_script_hash = latest_script_hash(database, id);
  });
  if (const auto aside = set_unknown_folders_aside(database, claim.sweep, claim.history.next_number)) {
    claim.warnings.push_back("trial folders that the database does not know were renamed, as in " +
                             aside->string());
  }
  return claim;
}

}  // namespace sweep
