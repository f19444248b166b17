#include <fmt/format.h>

#include "orchestrator/app/executors.h"
#include "orchestrator/app/ownership.h"
#include "orchestrator/app/prepare_run.h"
#include "orchestrator/app/replication.h"
#include "orchestrator/app/run_loop.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/cli/running_command.h"
#include "orchestrator/store/annotations.h"
#include "orchestrator/views/ranking_warnings.h"
#include "orchestrator/views/replication.h"
#include "orchestrator/views/status.h"

namespace sweep {
namespace {

constexpr std::int64_t kMaxLeaders = 100;
constexpr std::int64_t kMaxSeeds = 1000;

class ReplicateCommand : public Command {
 public:
  Syntax syntax() override {
    return {
        "replicate",
        "Run the leaders again on new seeds, and say whether the winner is real",
        {{"-n", "N", "How many leaders (3)", &leaders_},
         {"--seeds", "N", "New seeds for each (5)", &seeds_},
         {"-j,--jobs", "N", "Trials at once", &jobs_},
         {"--retry-failed", "", "Run the failed replicates again", &claim_options_.retry_failed},
         {"--take-over", "", "Go on although another host may be running them", &claim_options_.take_over}},
        "  sweep replicate\n"
        "  sweep replicate -n 5 --seeds 10 --format json",
        true};
  }

  int run(const CommonOptions& common) override {
    if (leaders_ < 1 || leaders_ > kMaxLeaders)
      throw UsageError(fmt::format("-n is from 1 to {}", kMaxLeaders));
    if (seeds_ < 2 || seeds_ > kMaxSeeds)
      throw UsageError(fmt::format("--seeds is from 2, the fewest that show a spread, to {}", kMaxSeeds));
    prepare_signals_for_run();
    StoredSweep original;
    Replication replication;
    read_sweep(common, [&](const SweepReader& reader) {
      original = reader.sweep();
      // Both would take every slot and GPU that the file allows.
      if (original.activity == Activity::kRunning)
        throw EnvironmentError(describe_runner(original) + "; wait for it, or `sweep stop` it first");
      replication =
          plan_replication(reader, leaders_, seeds_,
                           jobs_ ? std::vector{fmt::format("jobs={}", *jobs_)} : std::vector<std::string>());
    });
    for (const std::string& note : replication.notes) say(note);
    for (const std::string& warning : replication.warnings) warn(warning);
    const SlotPlan plan = plan_run_slots(replication.sweep.spec);
    for (const std::string& warning : plan.warnings) warn(warning);

    Database database = open_database(common.database(), Database::Access::kWrite);
    claim_options_.accept_changes = true;  // `plan_replication` has checked them
    const Claim claim = prepare_run(database, replication.sweep, plan, claim_options_);
    const RunOutcome outcome = run_sweep(database, replication.sweep, claim, plan, {});
    if (outcome.fault) throw EnvironmentError(*outcome.fault);
    const SweepReader runs(database, choose_sweep(database, claim.sweep.name));
    if (has_work_left(runs.sweep(), runs.count_trials(false).counts)) {
      say("\nStopped before the last run. The same command goes on.");
      return outcome.signal ? kSignalBase + *outcome.signal : kEnvironmentError;
    }
    return conclude({database, original}, runs, replication, common);
  }

 private:
  int conclude(const SweepReader& original, const SweepReader& runs, const Replication& replication,
               const CommonOptions& common) const {
    const Comparison comparison =
        compare_replicates(load_replicates(runs, replication), original.sweep().objective->goal);
    std::vector<std::string> warnings = ranking_warnings(runs);
    if (comparison.ignores_seed) {
      warnings.emplace_back(
          "each leader gave identical results on every seed, so the script seems to ignore its seed. "
          "Take it from SWEEP_SEED, or add the parameter 'seed: ${trial_seed}'");
    }
    std::vector<std::string> all_warnings = replication.warnings;
    all_warnings.insert(all_warnings.end(), warnings.begin(), warnings.end());
    say("");
    const Fields verdict = comparison_fields(original, comparison, static_cast<int>(seeds_), all_warnings);
    store_replication_verdict(runs, verdict);
    if (common.format == Format::kJson) {
      fmt::print("{}\n", Value(verdict).json());
    } else {
      write_comparison(original, comparison, common.format_or(), stdout);
    }
    std::fflush(stdout);
    say("\n" + describe_verdict(comparison, static_cast<int>(seeds_)));
    for (const std::string& warning : warnings) warn(warning);
    const auto failed = runs.first_failed();
    if (!failed) return kDone;
    say(fmt::format("The output of a failed run: {}",
                    CommonOptions{common.db, runs.sweep().name}.suggest(fmt::format("logs {}", *failed))));
    return kTrialFailed;
  }

  std::int64_t leaders_ = 3;
  std::int64_t seeds_ = 5;
  std::optional<std::int64_t> jobs_;
  ClaimOptions claim_options_;
};

}  // namespace

std::unique_ptr<Command> make_replicate_command() {
  return std::make_unique<ReplicateCommand>();
}

}  // namespace sweep
