#include <fmt/format.h>

#include "orchestrator/base/text.h"
#include "orchestrator/cli/output_file.h"
#include "orchestrator/cli/reading.h"
#include "orchestrator/report/trace.h"
#include "orchestrator/store/query.h"

namespace sweep {
namespace {

class ExportCommand : public Command {
 public:
  Syntax syntax() override {
    return {"export",
            "Print every trial, or every epoch, as CSV or JSON; or write a timeline",
            {{"--epochs", "", "A row for each epoch, not for each trial", &epochs_},
             {"--trace", "FILE", "Write a timeline for Perfetto instead", &trace_}},
            "  sweep export > results.csv\n"
            "  sweep export --epochs --format json > epochs.json\n"
            "  sweep export --trace timeline.json",
            true};
  }

  int run(const CommonOptions& common) override {
    if (trace_ && epochs_)
      throw UsageError("--trace has the epochs too; leave out --epochs, or export twice");
    read_sweep(common, [&](const SweepReader& reader) {
      if (trace_) return export_trace(reader);
      if (const std::int64_t outdated = reader.tally(false).outdated; outdated > 0) {
        say(fmt::format("This includes {} outside the present space, whose `current` is 0.",
                        count_of(outdated, "trial")));
      }
      const auto writer = make_table_writer(common.format_or(Format::kCsv), stdout);
      if (epochs_) return reader.epochs(std::nullopt, *writer);
      run_query(reader, "SELECT * FROM results ORDER BY trial", *writer);
    });
    return kDone;
  }

 private:
  void export_trace(const SweepReader& reader) const {
    write_output_file(*trace_, reader.database().path(), [&](std::FILE* out) { write_trace(reader, out); });
    if (*trace_ != "-") say(fmt::format("Wrote {}. Open it at https://ui.perfetto.dev", *trace_));
  }

  bool epochs_ = false;
  std::optional<std::string> trace_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() {
  return std::make_unique<ExportCommand>();
}

}  // namespace sweep
