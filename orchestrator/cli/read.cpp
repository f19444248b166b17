#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/read_log.h"
#include "orchestrator/config/source_file.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/store/steps.h"
#include "orchestrator/store/timelines.h"

namespace sweep {
namespace {

// Drops the `trial` column of `SweepReader::epochs`, and gives the metrics their bare names. If there
// are `steps`, they are a further column.
class LogRows : public RowSink {
 public:
  LogRows(std::vector<std::string> metrics, const std::vector<Fields>& steps, Format format)
      : columns_(std::move(metrics)),
        steps_(steps.begin(), steps.end()),
        writer_(make_table_writer(format, stdout)) {
    columns_.insert(columns_.begin(), {"epoch", "seconds"});
    if (!steps_.empty()) columns_.emplace_back("steps");
  }

  void begin(const std::vector<std::string>&) override { writer_->begin(columns_); }
  void add(const std::vector<Value>& row) override {
    std::vector<Value> cells(row.begin() + 1, row.end());
    if (!steps_.empty()) cells.emplace_back(steps_);
    writer_->add(cells);
  }
  void end() override { writer_->end(); }

 private:
  std::vector<std::string> columns_;
  std::vector<Value> steps_;
  std::unique_ptr<RowSink> writer_;
};

// One epoch says little of a run that counts steps, so then its steps are shown too.
void write_epochs_and_steps(const SweepReader& reader, Format format) {
  constexpr std::int64_t kMaxStepsShown = 1000;
  const std::vector<std::string> names = reader.metric_names();
  const std::vector<std::string> with_steps = step_names(reader, 0);
  const bool shows_steps = count_epochs(reader, 0) == 1 && !is_only_rows(format);
  std::vector<Fields> steps = last_steps(reader, 0, with_steps, shows_steps ? kMaxStepsShown : 0);
  if (steps.size() == 1) steps.clear();
  const bool has_column = format == Format::kJson && std::ranges::count(names, "steps") == 0;
  LogRows rows(names, has_column ? steps : std::vector<Fields>(), format);
  reader.epochs(0, rows);
  if (format == Format::kTable && !steps.empty()) {
    fmt::print("\n");
    write_rows(steps, format, stdout);
  }
  if (std::ssize(steps) == kMaxStepsShown || (!shows_steps && !names_shown_by_step(reader, 0).empty()))
    say("More figures came with steps; --steps lists them all.");
}

class ReadCommand : public Command {
 public:
  Syntax syntax() override {
    return {"read",
            "Show the epochs and metrics that would be read from a saved log",
            {{"LOG", "", "A program's output; - for standard input", &log_},
             {"--file", "FILE", "A sweep file, whose 'metric' and 'scrape' then apply", &file_},
             {"--steps", "", "A row for each figure that came with a step", &steps_},
             {"--explain", "", "A row for each figure, with the line that gave it", &explains_},
             scrape_option(patterns_)},
            "  sweep read train.log\n"
            "  sweep read train.log --explain\n"
            "  sweep read train.log --scrape 'took (?P<seconds>[0-9.]+)'\n"
            "  python train.py 2>&1 | sweep read - --file sweep.yaml",
            true};
  }

  int run(const CommonOptions& common) override {
    const SweepSpec spec =
        file_ ? load_sweep({*file_, read_source_file(*file_)}, Purpose::kPlan).spec : SweepSpec();
    ScratchTrial epochs(this_host());
    LogExplanation explanation;
    read_log(log_, patterns_, spec, epochs, explains_ ? &explanation : nullptr);
    const SweepReader reader = epochs.finish();
    const std::vector<std::string> names = reader.metric_names();
    const bool has_epochs = has_more_epochs_than(reader, 0);
    if (has_epochs || common.format == Format::kJson) {
      if (explains_) {
        explanation.write(*make_table_writer(common.format_or(), stdout));
      } else if (steps_) {
        write_step_figures(reader, 0, *make_table_writer(common.format_or(), stdout));
      } else {
        write_epochs_and_steps(reader, common.format_or());
      }
    }
    if (!has_epochs) {
      say("No epoch was found. Add a pattern with --scrape, or have the program print: @sweep {\"loss\": "
          "0.41}");
    } else if (spec.objective && std::ranges::find(names, spec.objective->name) == names.end() &&
               std::ranges::find(names, reported_metric_of(spec.objective->name)) == names.end()) {
      warn(fmt::format("the file's metric {} is not among these{}", in_quotes(spec.objective->name),
                       did_you_mean(spec.objective->name, names)));
    }
    return kDone;
  }

 private:
  std::string log_;
  bool steps_ = false;
  bool explains_ = false;
  std::optional<std::string> file_;
  std::vector<std::string> patterns_;
};

}  // namespace

std::unique_ptr<Command> make_read_command() {
  return std::make_unique<ReadCommand>();
}

}  // namespace sweep
