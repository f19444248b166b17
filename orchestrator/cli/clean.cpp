#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/analysis/finding.h"
#include "orchestrator/app/file_cleaner.h"
#include "orchestrator/app/ownership.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/confirm.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/store/retention.h"
#include "orchestrator/store/trial_list.h"
#include "orchestrator/views/leaderboard.h"
#include "orchestrator/views/ranking_warnings.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

class CleanCommand : public Command {
 public:
  Syntax syntax() override {
    return {"clean",
            "Remove the files of all but the best finished trials; logs and results stay",
            {{"--keep", "N", "How many of the best keep theirs (else the file's 'keep')", &keep_},
             {"--all", "", "Include the trials outside the present space", &with_outdated_},
             {"--dry-run", "", "Say what would be freed, and remove nothing", &is_dry_run_},
             {"-y,--yes", "", "Do not ask, even on a terminal", &is_sure_}},
            "  sweep clean --keep 3 --dry-run\n"
            "  sweep clean --keep 3"};
  }

  int run(const CommonOptions& given) override {
    CommonOptions common = given;
    std::vector<TrialFolders> candidates;
    std::map<std::int64_t, std::string> notes;
    read_sweep(given, [&](const SweepReader& reader) {
      common.sweep = reader.sweep().name;
      choose_keep(reader.sweep());
      for (const std::int64_t trial : trials_beyond_best(reader, *keep_, with_outdated_))
        candidates.push_back(folders_of(reader, trial));
      for (const ListedTrial& trial : list_trials(reader, true)) {
        if (!trial.note.is_null()) notes[trial.number] = trial.note.argument();
      }
      if (keep_ == 0 || candidates.empty()) return;
      say(fmt::format("The best trials are those with the {}.",
                      describe_directions(reader.sweep().objectives())));
      for (const std::string& warning : ranking_warnings(reader)) warn(warning);
    });
    std::vector<std::int64_t> trials;
    std::int64_t bytes = 0;
    for (const TrialFolders& candidate : candidates) {
      const auto size = size_of_files(candidate);
      if (size) trials.push_back(candidate.trial);
      bytes += size.value_or(0);
    }
    if (trials.empty()) {
      say("There is nothing to remove.");
      return kDone;
    }
    say(Terminal(STDERR_FILENO)
            .wrap(fmt::format("Removing the files of {} ({}) would free {}. Their logs and results stay.",
                              count_with_noun(std::ssize(trials), "trial"), format_numbers(trials),
                              format_size(bytes))));
    for (const std::int64_t trial : trials) {
      if (notes.contains(trial))
        say(fmt::format("Among them is trial {}, whose note says: {}", trial, in_quotes(notes.at(trial))));
    }
    if (is_dry_run_) return kDone;
    if (!is_sure_ && !is_confirmed("Remove them?")) throw UsageError("nothing was removed");
    remove(common, trials);
    return kDone;
  }

 private:
  void choose_keep(const StoredSweep& sweep) {
    if (!keep_) keep_ = load_sweep(sweep.run.source, Purpose::kPlan).spec.keep;
    if (!keep_) throw UsageError("say how many of the best trials keep their files, as in --keep 3");
    if (keep_ > 0 && !sweep.objective)
      throw UsageError(
          "this sweep names no 'metric', so no trial is best; --keep 0 removes the files of all");
  }

  // The sweep may have changed while the user read the question, so the list is worked out again.
  void remove(const CommonOptions& common, const std::vector<std::int64_t>& agreed) const {
    Database database = open_database(common.database(), Database::Access::kRead);
    // A run never reopens a finished trial, but the next one may. The lock keeps that from starting.
    std::optional<FileLock> lock;
    const Activity activity = choose_sweep(database, common.sweep).activity;
    if (activity == Activity::kIdle || activity == Activity::kDead)
      lock = lock_sweep(database, *common.sweep);
    const SweepReader reader(database, choose_sweep(database, common.sweep));
    std::vector<std::int64_t> beyond;
    database.snapshot([&] { beyond = trials_beyond_best(reader, *keep_, with_outdated_); });
    RemovedFiles removed;
    for (const std::int64_t trial : beyond) {
      if (std::ranges::binary_search(agreed, trial) && is_finished(reader, trial))
        removed.remove(folders_of(reader, trial));
    }
    say(fmt::format("Removed the files of {}, and freed {}.", count_with_noun(removed.trials, "trial"),
                    format_size(removed.bytes)));
    if (removed.problem) throw EnvironmentError(*removed.problem);
  }

  std::optional<std::int64_t> keep_;
  bool with_outdated_ = false;
  bool is_dry_run_ = false;
  bool is_sure_ = false;
};

}  // namespace

std::unique_ptr<Command> make_clean_command() {
  return std::make_unique<CleanCommand>();
}

}  // namespace sweep
