#include "orchestrator/cli/running_command.h"

#include <fmt/format.h>

#include <csignal>

#include "orchestrator/app/executors.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/cli/output_file.h"
#include "orchestrator/cli/run_summary.h"

namespace sweep {

Option make_set_option(std::vector<std::string>& overrides) {
  return {"--set", "KEY=VALUE", "Override a key of the file; KEY is a dotted path", &overrides};
}

void prepare_signals_for_run() {
  // A closed pipe or a file size limit must not kill a week's run, and `sweep stop` needs SIGINT.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGINT, SIG_DFL);
}

std::vector<Option> RunningCommand::running_options() {
  return {
      {"-j,--jobs", "N", "Trials at once", &jobs_},
      make_set_option(overrides_),
      {"--retry-failed", "", "Run the failed trials again", &claim_options_.retry_failed},
      {"--retry-pruned", "", "Run the pruned trials again, as after a change of early_terminate",
       &claim_options_.retry_pruned},
      {"--accept-changes", "", "Go on although the command, metric or seed has changed",
       &claim_options_.accept_changes},
      {"--take-over", "", "Go on although another host may be running the sweep", &claim_options_.take_over},
      {"--events", "FILE", "Add JSON Lines of progress to this file; - for standard output", &events_path_},
      {"--parent", "PID", "Stop when this process ends; it must be the one that starts sweep", &parent_},
  };
}

int RunningCommand::run(const CommonOptions& common) {
  if (parent_) stop_with_parent(*parent_);
  if (!events_path_) return find_and_run(common);
  if (events_path_ == "-" && common.format)
    throw UsageError("--events - takes standard output; leave out --format, or name a file for the events");
  if (events_path_ != "-") refuse_to_overwrite_database(*events_path_, common.database());
  EventStream& events = events_.emplace(*events_path_);
  const WarningListener listener([&](const std::string& text) { events.write("warning", {{"text", text}}); });
  try {
    const int status = find_and_run(common);
    events.write("end", {{"status", status}});
    return status;
  } catch (const std::exception& error) {
    events.write("error", {{"text", printable_lines(describe_error(error))}});
    throw;
  }
}

int RunningCommand::run_missing(SweepSource source, const std::optional<std::string>& name,
                                const CommonOptions& common) {
  prepare_signals_for_run();
  source.overrides.insert(source.overrides.end(), overrides_.begin(), overrides_.end());
  if (jobs_) source.overrides.push_back(fmt::format("jobs={}", *jobs_));
  CheckedSweep sweep = load_with_warnings(source, Purpose::kRun, name);
  const SlotPlan plan = plan_run_slots(sweep.spec);
  for (const std::string& warning : plan.warnings) warn(warning);

  Database database = open_database(common.database(), Database::Access::kCreate);
  const Claim claim = prepare_run(database, sweep, plan, claim_options_);
  const Seconds began = monotonic_seconds();
  const RunOutcome outcome =
      run_sweep(database, sweep, claim, plan,
                {.preload_candidates = sweep.preload_candidates, .events = events_ ? &*events_ : nullptr});
  return summarize_run(database, sweep.spec.name, outcome, monotonic_seconds() - began, common,
                       events_path_ != "-");
}

}  // namespace sweep
