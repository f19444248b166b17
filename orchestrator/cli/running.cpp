#include "orchestrator/cli/running.h"

#include <fmt/format.h>

#include <csignal>

#include "orchestrator/app/recovery.h"
#include "orchestrator/app/run_loop.h"
#include "orchestrator/app/script_inspection.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/run_summary.h"
#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/exec/local/template_request.h"
#include "orchestrator/exec/slurm/commands.h"
#include "orchestrator/views/progress.h"

namespace sweep {
namespace {

void announce(const SweepSpec& spec, const History& history, const SlotPlan& plan) {
  const std::int64_t finished = history.finished();
  const auto total = spec.total_trials(std::ssize(history.trials));
  if (history.outdated > 0) {
    say(
        fmt::format("Kept, but outside this space: {}. `top --all` shows them; a new parameter's 'default' "
                    "brings them back in.",
                    count_with_noun(history.outdated, "trial")));
  }
  if (finished == total) {
    const bool is_capped = spec.run_cap.value_or(INT64_MAX) <= finished &&
                           spec.space.size().value_or(INT64_MAX) > finished / spec.repeats;
    return say(fmt::format(
        "{}: nothing is left to run.{}{}", spec.name, is_capped ? " A higher 'run_cap' goes on." : "",
        history.count(State::kPruned) > 0 ? " --retry-pruned runs the pruned trials again." : ""));
  }
  if (history.best && spec.meets_target(history.best->objective)) return;
  const std::string how_many = !total ? "trials"
                                      : (finished == 0 ? "" : format_count(*total - finished) + " of ") +
                                            count_with_noun(*total, "trial");
  say(fmt::format("{}: running {}{}{}, {} at a time{}, with {} each.", spec.name, how_many,
                  spec.method == Method::kGrid ? "" : fmt::format(" chosen by {}", name_of(spec.method)),
                  total ? "" : " until stopped", plan.slots.size(),
                  !spec.slurm                  ? ""
                  : slurm::runs_as_steps(spec) ? " as steps of this allocation"
                                               : " as Slurm jobs",
                  count_with_noun(plan.threads, "thread")));
  if (const auto left = std::ranges::count(history.unfinished, true, &Trial::is_detached); left > 0)
    say(fmt::format("Following {} that the last run left with Slurm.", count_with_noun(left, "job")));
}

}  // namespace

CheckedSweep load_with_warnings(const SweepSource& source, Purpose purpose,
                                const std::optional<std::string>& name) {
  CheckedSweep sweep{load_sweep(source, purpose)};
  ScriptCheck script = check_script(sweep);
  sweep.heavy_imports = std::move(script.heavy_imports);
  sweep.warnings.insert(sweep.warnings.end(), script.warnings.begin(), script.warnings.end());
  for (const std::string& warning : sweep.warnings) say(warning);
  sweep.spec.name = name.value_or(sweep.spec.name);
  if (const std::string problem = problem_with_sweep_name(sweep.spec.name); !problem.empty())
    throw UsageError(problem);
  return sweep;
}

Option set_option(std::vector<std::string>& overrides) {
  return {"--set", "KEY=VALUE", "Override a key of the file; KEY is a dotted path", &overrides};
}

std::vector<Option> RunningCommand::running_options() {
  return {
      {"-j,--jobs", "N", "Trials at once", &jobs_},
      set_option(overrides_),
      {"--retry-failed", "", "Run the failed trials again", &claim_options_.retry_failed},
      {"--retry-pruned", "", "Run the pruned trials again, as after a change of early_terminate",
       &claim_options_.retry_pruned},
      {"--accept-changes", "", "Go on although the command, metric or seed has changed",
       &claim_options_.accept_changes},
      {"--take-over", "", "Go on although another host may be running the sweep", &claim_options_.take_over},
  };
}

int RunningCommand::run_missing(SweepSource source, const std::optional<std::string>& name,
                                const CommonOptions& common) {
  // A closed pipe or a file size limit must not kill a week's run, and `sweep stop` needs SIGINT.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGINT, SIG_DFL);

  source.overrides.insert(source.overrides.end(), overrides_.begin(), overrides_.end());
  if (jobs_) source.overrides.push_back(fmt::format("jobs={}", *jobs_));
  const CheckedSweep sweep = load_with_warnings(source, Purpose::kRun, name);
  const SlotPlan plan =
      sweep.spec.slurm ? slurm::plan_cluster_slots(sweep.spec) : plan_local_slots(sweep.spec);
  for (const std::string& warning : plan.warnings) warn(warning);

  Database database(common.database(), Database::Access::kCreate);
  Claim claim = claim_sweep(database, sweep.spec, claim_options_);
  recover_lost_epochs(database, sweep.spec, claim);
  for (const std::string& warning : claim.warnings) warn(warning);
  if (claim.earlier_script_hash &&
      FileHash(sweep.program.script).current().value_or(*claim.earlier_script_hash) !=
          claim.earlier_script_hash) {
    warn(
        fmt::format("{} has changed since the stored trials ran, and they do not run again. For fresh "
                    "results, add --sweep NEW_NAME",
                    sweep.program.script->filename().string()));
  }
  announce(sweep.spec, claim.history, plan);

  const Seconds began = monotonic_seconds();
  RunOutcome outcome;
  {
    const bool could_start_warm =
        !sweep.spec.slurm && sweep.spec.preload.empty() && obstacle_to_warm_start(sweep).empty();
    EventLoop loop;
    Progress progress(loop, sweep.spec, claim.history, static_cast<int>(plan.slots.size()),
                      PreloadAdvice(could_start_warm ? sweep.heavy_imports : std::vector<std::string>()));
    outcome = run_sweep(loop, database, sweep, claim, plan, progress);
  }
  return summarize_run(database, sweep.spec.name, outcome, monotonic_seconds() - began, common);
}

}  // namespace sweep
