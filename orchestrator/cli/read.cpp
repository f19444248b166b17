#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/config/patterns.h"
#include "orchestrator/config/source_file.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/output/saved_log.h"

namespace sweep {
namespace {

// The epochs as the store would hold them.
class EpochTable {
 public:
  void add(const EpochReport& report) {
    if (report.supersedes) epochs_.erase(epochs_.lower_bound(report.epoch), epochs_.end());
    Reading& epoch = epochs_[report.epoch];
    if (report.seconds) epoch.seconds = report.seconds;
    for (const Metric& metric : report.metrics) {
      set_metric(epoch.metrics, metric);
      if (std::ranges::find(names_, metric.name) == names_.end()) names_.push_back(metric.name);
    }
  }

  bool is_empty() const { return epochs_.empty(); }
  const std::vector<std::string>& names() const { return names_; }

  void write(Format format) const {
    std::vector<Fields> rows;
    for (const auto& [number, epoch] : epochs_) {
      Fields& row = rows.emplace_back(Fields{{"epoch", number}, {"seconds", epoch.seconds}});
      for (const std::string& name : names_) {
        const auto found = std::ranges::find(epoch.metrics, name, &Metric::name);
        row.push_back({name, found == epoch.metrics.end() ? Value() : Value(found->value)});
      }
    }
    write_rows(rows, format, stdout);
  }

 private:
  std::map<std::int64_t, Reading> epochs_;
  std::vector<std::string> names_;
};

class ReadCommand : public Command {
 public:
  Syntax syntax() override {
    return {"read",
            "Show the epochs and metrics that would be read from a saved log",
            {{"LOG", "", "A program's output; - for standard input", &log_},
             {"--file", "FILE", "A sweep file, whose 'metric' and 'scrape' then apply", &file_},
             {"--scrape", "REGEX", "A further pattern; each named group is a metric", &patterns_}},
            "  sweep read train.log\n"
            "  sweep read train.log --scrape 'took (?P<seconds>[0-9.]+)'\n"
            "  python train.py 2>&1 | sweep read - --file sweep.yaml",
            true};
  }

  int run(const CommonOptions& common) override {
    SweepSpec spec =
        file_ ? load_sweep({*file_, read_source_file(*file_)}, Purpose::kPlan).spec : SweepSpec();
    for (const std::string& pattern : patterns_) {
      if (const std::string problem = problem_with_pattern(pattern); !problem.empty())
        throw UsageError("--scrape: " + problem);
      spec.scrape.push_back(pattern);
    }
    const Descriptor log = try_open(log_ == "-" ? "/dev/stdin" : log_, O_RDONLY);
    if (!log || fs::is_directory(log_))
      throw UsageError(
          fmt::format("cannot read {}: {}", in_quotes(log_), system_message(log ? EISDIR : errno)));

    EpochTable table;
    read_saved_log(log, LogEnd::kWhole, {.point = spec.space.at(0)}, reading_rules_of(spec),
                   {[&](const EpochReport& report) { table.add(report); }, warn});
    table.write(common.format_or());
    if (table.is_empty()) {
      say("No epoch was found. Add a pattern with --scrape, or have the program print: @sweep {\"loss\": "
          "0.41}");
    } else if (spec.objective &&
               std::ranges::find(table.names(), spec.objective->name) == table.names().end()) {
      warn(fmt::format("the file's metric {} is not among these{}", in_quotes(spec.objective->name),
                       suggestion(spec.objective->name, table.names())));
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
