#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/read_log.h"
#include "orchestrator/config/source_file.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/store/timelines.h"

namespace sweep {
namespace {

// Drops the `trial` column of `SweepReader::epochs`, and gives the metrics their bare names.
class LogRows : public RowSink {
 public:
  LogRows(std::vector<std::string> metrics, Format format)
      : columns_(std::move(metrics)), writer_(make_table_writer(format, stdout)) {
    columns_.insert(columns_.begin(), {"epoch", "seconds"});
  }

  void begin(const std::vector<std::string>&) override { writer_->begin(columns_); }
  void add(const std::vector<Value>& row) override { writer_->add({row.begin() + 1, row.end()}); }
  void end() override { writer_->end(); }

 private:
  std::vector<std::string> columns_;
  std::unique_ptr<RowSink> writer_;
};

class ReadCommand : public Command {
 public:
  Syntax syntax() override {
    return {"read",
            "Show the epochs and metrics that would be read from a saved log",
            {{"LOG", "", "A program's output; - for standard input", &log_},
             {"--file", "FILE", "A sweep file, whose 'metric' and 'scrape' then apply", &file_},
             scrape_option(patterns_)},
            "  sweep read train.log\n"
            "  sweep read train.log --scrape 'took (?P<seconds>[0-9.]+)'\n"
            "  python train.py 2>&1 | sweep read - --file sweep.yaml",
            true};
  }

  int run(const CommonOptions& common) override {
    const SweepSpec spec =
        file_ ? load_sweep({*file_, read_source_file(*file_)}, Purpose::kPlan).spec : SweepSpec();
    ScratchTrial epochs(this_host());
    read_log(log_, patterns_, spec, epochs);
    const SweepReader reader = epochs.finish();
    const std::vector<std::string> names = reader.metric_names();
    const bool has_epochs = has_more_epochs_than(reader, 0);
    if (has_epochs || common.format == Format::kJson) {
      LogRows rows(names, common.format_or());
      reader.epochs(0, rows);
    }
    if (!has_epochs) {
      say("No epoch was found. Add a pattern with --scrape, or have the program print: @sweep {\"loss\": "
          "0.41}");
    } else if (spec.objective && std::ranges::find(names, spec.objective->name) == names.end()) {
      warn(fmt::format("the file's metric {} is not among these{}", in_quotes(spec.objective->name),
                       did_you_mean(spec.objective->name, names)));
    }
    return kDone;
  }

 private:
  std::string log_;
  std::optional<std::string> file_;
  std::vector<std::string> patterns_;
};

}  // namespace

std::unique_ptr<Command> make_read_command() {
  return std::make_unique<ReadCommand>();
}

}  // namespace sweep
