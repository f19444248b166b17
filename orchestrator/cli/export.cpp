#include <fmt/format.h>

#include "orchestrator/base/text.h"
#include "orchestrator/cli/output_file.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/store/query.h"
#include "orchestrator/store/steps.h"
#include "orchestrator/views/plots/trial_svg.h"
#include "orchestrator/views/trace.h"

namespace sweep {
namespace {

class ExportCommand : public Command {
 public:
  Syntax syntax() override {
    return {"export",
            "Print every trial, epoch or step as CSV or JSON; or write pictures, or a timeline",
            {{"--epochs", "", "A row for each epoch, not for each trial", &epochs_},
             {"--steps", "", "A row for each figure that came with a step", &steps_},
             {"--per-trial", "DIR", "Write N.csv and N.svg for each trial instead", &folder_},
             {"--trace", "FILE", "Write a timeline for Perfetto instead", &trace_}},
            "  sweep export > results.csv\n"
            "  sweep export --epochs --format json > epochs.json\n"
            "  sweep export --per-trial curves\n"
            "  sweep export --trace timeline.json",
            true};
  }

  int run(const CommonOptions& common) override {
    if (steps_ && (epochs_ || trace_ || folder_))
      throw UsageError("--steps goes with none of --epochs, --per-trial and --trace; export twice");
    if (trace_ && epochs_)
      throw UsageError("--trace has the epochs too; leave out --epochs, or export twice");
    if (folder_ && (trace_ || epochs_ || common.format_or(Format::kCsv) != Format::kCsv))
      throw UsageError(
          "--per-trial writes each trial's epochs as CSV and SVG; leave out --epochs, --trace and --format");
    read_sweep(common, [&](const SweepReader& reader) {
      if (folder_) return export_per_trial(reader);
      if (trace_) return export_trace(reader);
      if (const std::int64_t outdated = reader.count_trials(false).outdated; outdated > 0) {
        say(fmt::format("This includes {} outside the present space, whose `current` is 0.",
                        count_with_noun(outdated, "trial")));
      }
      const auto writer = make_table_writer(common.format_or(Format::kCsv), stdout);
      if (steps_) return write_step_figures(reader, std::nullopt, *writer);
      if (epochs_) return reader.epochs(std::nullopt, *writer);
      run_query(reader, "SELECT * FROM results ORDER BY trial", *writer);
    });
    return kDone;
  }

 private:
  void export_trace(const SweepReader& reader) const {
    write_trace_file(*trace_, reader.database().path(), [&](std::FILE* out) { write_trace(reader, out); });
  }

  void export_per_trial(const SweepReader& reader) const {
    if (std::error_code error; fs::create_directories(*folder_, error), error)
      throw UsageError(fmt::format("cannot make the folder {}: {}", in_quotes(*folder_), error.message()));
    const std::vector<ListedTrial> trials = list_trials(reader, true);
    for (const ListedTrial& trial : trials) {
      const fs::path stem = fs::path(*folder_) / std::to_string(trial.number);
      write_output_file(stem.string() + ".csv", reader.database().path(), [&](std::FILE* out) {
        reader.epochs(trial.number, *make_table_writer(Format::kCsv, out));
      });
      if (!step_names(reader, trial.number).empty()) {
        write_output_file(stem.string() + "-steps.csv", reader.database().path(), [&](std::FILE* out) {
          write_step_figures(reader, trial.number, *make_table_writer(Format::kCsv, out));
        });
      }
      write_output_file(stem.string() + ".svg", reader.database().path(),
                        [&](std::FILE* out) { write_trial_svg(reader, trial, out); });
    }
    say(fmt::format("Wrote N.csv and N.svg for {} into {}.", count_with_noun(std::ssize(trials), "trial"),
                    *folder_));
  }

  bool epochs_ = false;
  bool steps_ = false;
  std::optional<std::string> folder_;
  std::optional<std::string> trace_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() {
  return std::make_unique<ExportCommand>();
}

}  // namespace sweep
