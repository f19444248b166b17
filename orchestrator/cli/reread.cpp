#include "orchestrator/app/reread.h"

#include <fmt/format.h>

#include "orchestrator/analysis/finding.h"
#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/config/source_file.h"
#include "orchestrator/config/sweep_file.h"

namespace sweep {
namespace {

Fields row_for(const RereadTrial& trial) {
  Fields row = {{"trial", field(trial.after, "trial")},
                {"added", trial.figures.added},
                {"changed", trial.figures.changed},
                {"removed", trial.figures.removed}};
  for (const std::string name : {"state", "objective", "epochs"})
    row.insert(row.end(), {{name + "_before", field(trial.before, name)}, {name, field(trial.after, name)}});
  return row;
}

class RereadCommand : public Command {
 public:
  Syntax syntax() override {
    return {"reread",
            "Read the stored logs again, with today's reader and the file's 'scrape', and say what changed",
            {{"--file", "FILE", "The sweep file (else the one that was run, as it is now)", &file_},
             {"--dry-run", "", "Say what would change, and change nothing", &is_dry_run_}},
            "  sweep reread --dry-run\n"
            "  sweep reread",
            true};
  }

  int run(const CommonOptions& common) override {
    StoredSweep stored;
    read_sweep(common, [&](const SweepReader& reader) { stored = reader.sweep(); });
    SweepSource source = stored.run.source;
    if (file_) source.path = *file_;
    if (file_ || fs::is_regular_file(source.path)) source.text = read_source_file(source.path);
    const SweepSpec spec = load_sweep(source, Purpose::kPlan).spec;

    Database database = open_database(common.database(), Database::Access::kWrite);
    const RereadOutcome outcome = reread_sweep(database, stored.name, spec, is_dry_run_);
    for (const std::string& warning : outcome.warnings) warn(printable(warning));
    std::vector<Fields> rows;
    for (const RereadTrial& trial : outcome.changed) rows.push_back(row_for(trial));
    if (!rows.empty() || common.format == Format::kJson) write_rows(rows, common.format_or(), stdout);
    say(fmt::format("Read the logs of {}: {} {}.", count_with_noun(outcome.trials_read, "trial"),
                    rows.empty() ? "none" : format_count(std::ssize(rows)),
                    is_dry_run_ ? "would change" : "changed"));
    if (!outcome.without_whole_log.empty()) {
      warn(fmt::format("these trials were not read, because a log is missing or was cut at 'log_limit': {}",
                       format_numbers(outcome.without_whole_log)));
    }
    if (spec.objective != stored.objective) {
      say("The file's 'metric' has changed too. To rank by it: " +
          common.suggest("run " + shell_word(source.path.string()) + " --accept-changes"));
    }
    return kDone;
  }

 private:
  std::optional<std::string> file_;
  bool is_dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> make_reread_command() {
  return std::make_unique<RereadCommand>();
}

}  // namespace sweep
