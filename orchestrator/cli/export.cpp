#include <fmt/format.h>

#include "orchestrator/base/text.h"
#include "orchestrator/cli/reading.h"
#include "orchestrator/store/query.h"

namespace sweep {
namespace {

class ExportCommand : public Command {
 public:
  Syntax syntax() override {
    return {"export",
            "Print every trial, or every epoch, as CSV or JSON",
            {{"--epochs", "", "A row for each epoch, not for each trial", &epochs_}},
            "  sweep export > results.csv\n"
            "  sweep export --epochs --format json > epochs.json",
            true};
  }

  int run(const CommonOptions& common) override {
    read_sweep(common, [&](const SweepReader& reader) {
      if (const std::int64_t outdated = reader.tally(false).outdated; outdated > 0) {
        say(fmt::format("This includes {} outside the present grid, whose `current` is 0.",
                        count_of(outdated, "trial")));
      }
      const auto writer = make_table_writer(common.format_or(Format::kCsv), stdout);
      if (epochs_) return reader.epochs(std::nullopt, *writer);
      run_query(reader, "SELECT * FROM results ORDER BY trial", *writer);
    });
    return kDone;
  }

 private:
  bool epochs_ = false;
};

}  // namespace

std::unique_ptr<Command> make_export_command() {
  return std::make_unique<ExportCommand>();
}

}  // namespace sweep
