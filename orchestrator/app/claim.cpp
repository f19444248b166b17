#include "orchestrator/app/claim.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "orchestrator/app/executors.h"
#include "orchestrator/app/ownership.h"
#include "orchestrator/app/sweep_changes.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/app/trial_folders.h"
#include "orchestrator/app/watched_sweep.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/unit_cube.h"
#include "orchestrator/store/added_points.h"
#include "orchestrator/store/assessor.h"
#include "orchestrator/store/hints.h"
#include "orchestrator/store/history.h"
#include "orchestrator/store/reconcile.h"
#include "orchestrator/store/result_settings.h"
#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/store/trial_warnings.h"
#include "orchestrator/views/table.h"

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
  if (!objective || names.empty() || is_measured(objective->name) ||
      std::ranges::find(names, objective->name) != names.end())
    return;
  if (std::ranges::find(names, reported_metric_of(objective->name)) != names.end()) return;
  const std::string hint = did_you_mean(objective->name, names);
  claim.warnings.push_back(fmt::format("no stored trial reported {}{}", in_quotes(objective->name),
                                       hint.empty() ? "; they reported " + join(names, ", ") : hint));
}

// Once a sweep has trials, it can go on without an earlier one that has been deleted.
void learn_from_earlier_sweeps(Database& database, const SweepSpec& spec, Claim& claim) {
  const UnitCube cube(spec.space);
  for (const std::string& name : spec.learn_from) {
    const auto earlier = find_sweep(database, name);
    if (name == spec.name)
      throw UsageError("'learn_from' names this very sweep; remove that name, or give this sweep another");
    if (!earlier && claim.history.next_number == 0) {
      std::vector<std::string> names;
      for (const StoredSweep& each : list_sweeps(database)) names.push_back(each.name);
      std::erase(names, spec.name);
      const std::string hint = did_you_mean(name, names);
      throw UsageError(fmt::format("'learn_from' names {}, but {} has no such sweep{}", in_quotes(name),
                                   database.path().string(),
                                   hint.empty() ? "; `sweep list` shows its sweeps" : hint));
    }
    std::vector<Hint> hints =
        earlier && earlier->objective ? load_hints({database, *earlier}) : std::vector<Hint>();
    std::erase_if(hints, [&](const Hint& hint) { return !cube.unit_vector_near(hint.point); });
    if (hints.empty()) {
      claim.warnings.push_back(fmt::format("nothing is learned from {}: {}", in_quotes(name),
                                           !earlier ? "it is gone"
                                           : !earlier->objective
                                               ? "it has no metric"
                                               : "none of its finished trials lies within these parameters"));
    }
    for (const Dimension& dimension : cube.dimensions()) {
      const std::string& parameter = dimension.parameter().name;
      const auto has_it = [&](const Hint& hint) { return find_path(hint.point, parameter) != nullptr; };
      if (!hints.empty() && claim.history.next_number == 0 && std::ranges::none_of(hints, has_it))
        claim.warnings.push_back(fmt::format("{} says nothing of {}, which its trials lack", in_quotes(name),
                                             in_quotes(parameter)));
    }
    std::ranges::move(hints, std::back_inserter(claim.history.hints));
  }
}

}  // namespace

Claim claim_sweep(Database& database, const SweepSpec& spec, const ClaimOptions& options) {
  Claim claim{.lock = lock_sweep(database, spec.name)};
  database.transaction([&] {
    refuse_other_hosts(database, spec.name, options);
    const auto earlier = find_sweep(database, spec.name);
    if (earlier && !spec.source.is_watched) refuse_if_watched(*earlier);
    if (earlier && earlier->run.source.is_replication != spec.source.is_replication)
      throw UsageError(
          fmt::format("the name {} is taken; `sweep replicate` keeps its runs under names like it",
                      in_quotes(spec.name)));
    const bool can_adopt = earlier && can_adopt_attempts(spec, *earlier);
    if (earlier && !can_adopt && !options.take_over) refuse_if_detached(*earlier);
    if (earlier) claim.warnings = check_changes(database, *earlier, spec, options.accept_changes);
    const std::int64_t id = record_run(database, spec, this_runner());
    for (const Fields& given : update_added_points(database, id, spec.space))
      claim.warnings.push_back(
          fmt::format("the added point {} no longer fits the parameters, and is dropped; add it again",
                      display_fields(given)));
    // An added point may be that of an outdated trial.
    if (!earlier || earlier->space != space_identity(spec) || earlier->repeats != spec.repeats ||
        count_waiting_points(database, id) > 0)
      update_trial_keys(database, id, spec);
    update_planned_trials(database, id, spec);
    if (earlier && (!earlier->run.has_ended || earlier->detached_attempts > 0))
      mark_lost(database, id, can_adopt);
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
    if (earlier && (!earlier->constraints.empty() || !earlier->other_objectives.empty()))
      clear_assessments(database, id);
    claim.history = load_history(database, claim.sweep, spec, assess_trials({database, claim.sweep}, spec));
    learn_from_earlier_sweeps(database, spec, claim);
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
