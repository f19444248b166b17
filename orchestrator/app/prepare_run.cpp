#include "orchestrator/app/prepare_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/app/executors.h"
#include "orchestrator/app/messages.h"
#include "orchestrator/app/recovery.h"
#include "orchestrator/app/script_inspection.h"
#include "orchestrator/app/snapshot.h"
#include "orchestrator/base/text.h"
#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/exec/local/template_request.h"
#include "orchestrator/model/sweep_name.h"
#include "orchestrator/store/code.h"

namespace sweep {
namespace {

void announce(const SweepSpec& spec, const History& history, const SlotPlan& plan) {
  const std::int64_t finished = history.finished();
  const auto total = spec.total_trials(history);
  if (history.outdated > 0 && !spec.source.is_replication) {
    say(
        fmt::format("Kept, but outside this space: {}. `top --all` shows them. If you added a parameter, its "
                    "'default' brings them back in.",
                    count_with_noun(history.outdated, "trial")));
  }
  if (finished == total) {
    const auto is_untried = [&](const RequestedPoint& each) {
      return std::ranges::count(history.trials, each.key, &PastTrial::key) == 0;
    };
    if (std::ranges::any_of(spec.start_points, is_untried))
      warn("'run_cap' leaves no room for a point of 'start_with'; raise it, or use `sweep add`");
    const bool is_capped = spec.run_cap.value_or(INT64_MAX) <= finished &&
                           spec.space.size().value_or(INT64_MAX) > finished / spec.repeats;
    return say(fmt::format(
        "{}: nothing is left to run.{}{}", sweep_as_subject(spec.name),
        is_capped ? " A higher 'run_cap' goes on." : "",
        history.count(State::kPruned) > 0 ? " --retry-pruned runs the pruned trials again." : ""));
  }
  if (history.best && spec.meets_target(history.best->objective)) return;
  const Seconds time_left = spec.time_budget.value_or(INFINITY) - history.seconds_run;
  if (is_budget_spent(time_left)) return;
  const std::string how_many = !total ? "trials"
                                      : (finished == 0 ? "" : format_count(*total - finished) + " of ") +
                                            count_with_noun(*total, "trial");
  say(fmt::format(
      "{}: running {}{}{}, {} at a time{}{}.", sweep_as_subject(spec.name), how_many,
      spec.method == Method::kGrid || spec.source.is_replication
          ? ""
          : fmt::format(" chosen by {}", name_of(spec.method)),
      spec.time_budget ? " for at most " + format_duration(time_left)
      : total          ? ""
                       : " until stopped",
      plan.slots.size(), describe_placement(spec),
      plan.threads == 0 ? "" : fmt::format(", with {} each", count_with_noun(plan.threads, "thread"))));
  if (!history.hints.empty())
    say(fmt::format("Learning from {} of {}.", count_with_noun(std::ssize(history.hints), "point"),
                    join(spec.learn_from, ", ")));
  if (const auto left = std::ranges::count(history.unfinished, true, &Trial::is_detached); left > 0)
    say(fmt::format("Following {} that the last run left with {}.", count_with_noun(left, "job"),
                    spec.ray ? "Ray" : "Slurm"));
}

}  // namespace

CheckedSweep load_with_warnings(const SweepSource& source, Purpose purpose,
                                const std::optional<std::string>& name) {
  CheckedSweep sweep{load_sweep(source, purpose)};
  require_snapshot(sweep.spec);
  ScriptCheck script = check_script(sweep);
  if (!sweep.spec.slurm && sweep.spec.preload.empty() && why_cannot_preload(sweep).empty())
    sweep.preload_candidates = std::move(script.heavy_imports);
  for (const std::string& warning : sweep.warnings) warn_at_location(warning);
  for (const ScriptFinding& finding : script.findings) {
    if (finding.severity >= (purpose == Purpose::kRun ? ScriptFinding::kCannotRun : ScriptFinding::kInvalid))
      throw LocatedError(finding.text("error"));
    warn_at_location(finding.text("warning"));
  }
  sweep.spec.name = name.value_or(sweep.spec.name);
  if (const std::string problem = problem_with_sweep_name(sweep.spec.name); !problem.empty())
    throw UsageError(problem);
  return sweep;
}

Claim prepare_run(Database& database, LoadedSweep& sweep, const SlotPlan& plan, const ClaimOptions& options) {
  const bool keeps_snapshot = !sweep.spec.source.snapshot.folder.empty();
  const auto code =
      sweep.spec.takes_snapshot && !keeps_snapshot ? std::optional(find_code_files(sweep)) : std::nullopt;
  Claim claim = claim_sweep(database, sweep.spec, options);
  if (code) take_snapshot(*code, claim.sweep.folder, sweep);
  record_run_code(database, claim.sweep, sweep.spec.source.snapshot,
                  keeps_snapshot ? std::nullopt : uncommitted_diff(sweep.spec.workdir));
  recover_lost_epochs(database, sweep.spec, claim);
  for (const std::string& warning : claim.warnings) warn(warning);
  if (const auto& earlier = claim.earlier_script_hash;
      earlier && FileHash(sweep.program.script_contents).current().value_or(*earlier) != earlier) {
    warn(
        fmt::format("{} has changed since the stored trials ran, and they do not run again. For fresh "
                    "results, add --sweep NEW_NAME",
                    sweep.program.script->filename().string()));
  }
  announce(sweep.spec, claim.history, plan);
  return claim;
}

}  // namespace sweep
