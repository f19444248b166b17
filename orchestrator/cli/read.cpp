#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/log_timeline.h"
#include "orchestrator/config/source_file.h"
#include "orchestrator/config/sweep_file.h"

namespace sweep {
namespace {

void write_epochs(const Timeline& timeline, Format format) {
  const std::vector<std::string> names = timeline.metric_names();
  std::vector<Fields> rows;
  for (const Epoch& epoch : timeline.epochs) {
    Fields& row = rows.emplace_back(
        Fields{{"epoch", epoch.number}, {"seconds", std::isnan(epoch.seconds) ? Value() : epoch.seconds}});
    for (const std::string& name : names) {
      const auto found = std::ranges::find(epoch.metrics, name, &Metric::name);
      row.push_back({name, found == epoch.metrics.end() ? Value() : Value(found->value)});
    }
  }
  write_rows(rows, format, stdout);
}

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
    const Timeline timeline = read_log_timeline(log_, patterns_, spec);
    write_epochs(timeline, common.format_or());
    const std::vector<std::string> names = timeline.metric_names();
    if (timeline.epochs.empty()) {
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
