#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/running.h"
#include "orchestrator/config/source_file.h"
#include "orchestrator/executor/invocation.h"
#include "orchestrator/store/file_system.h"

namespace sweep {
namespace {

std::string describe_grid(const SweepSpec& spec) {
  std::vector<std::string> axes;
  for (const Parameter& parameter : spec.space.parameters()) {
    if (parameter.choices.size() > 1)
      axes.push_back(fmt::format("{} {}", format_count(parameter.choices.size()), parameter.name));
  }
  std::string text = fmt::format("{}: {}", spec.name, count_of(spec.planned_trials(), "trial"));
  if (spec.planned_trials() < spec.space.size())
    text += fmt::format(" of {}, by run_cap", format_count(spec.space.size()));
  return axes.empty() ? text : fmt::format("{} ({})", text, join(axes, " x "));
}

class PlanCommand : public Command {
 public:
  Syntax syntax() override {
    return {"plan",
            "Check a sweep file and show its commands, running nothing",
            {{"FILE", "", "The sweep file", &file_},
             {"--limit", "N", "How many commands to show (20)", &limit_},
             set_option(overrides_)},
            "  sweep plan sweep.yaml\n"
            "  sweep plan sweep.yaml --limit 1000 --format json",
            true};
  }

  int run(const CommonOptions& common) override {
    const CheckedSweep sweep =
        load_with_warnings({file_, read_source_file(file_), overrides_}, Purpose::kPlan, common.sweep);
    const SweepSpec& spec = sweep.spec;
    const fs::path folder = sweep_folder(resolve_database_path(common.database()), spec.name);
    const std::int64_t shown = std::min(limit_, spec.planned_trials());
    const auto command_of = [&](std::int64_t number) {
      Trial trial{.number = number, .point = spec.space.at(number), .attempts = 1};
      trial.seed = trial_seed(spec.seed, trial.point);
      return invocation_of(sweep, trial, trial_folder(folder, number), {}, {python_folder(folder)})
          .request.arguments;
    };

    if (common.format == Format::kJson) {
      fmt::print(R"({{"name": {}, "trials": {}, "commands": [)", json_quote(spec.name),
                 spec.planned_trials());
      for (std::int64_t i = 0; i < shown; ++i)
        fmt::print("{}\n  {}", i == 0 ? "" : ",", Value(command_of(i)).json());
      fmt::print("\n]}}\n");
    } else if (common.format == Format::kCsv) {
      const auto writer = make_table_writer(Format::kCsv, stdout);
      writer->begin({"trial", "command"});
      for (std::int64_t i = 0; i < shown; ++i) writer->add({i, shell_line(command_of(i))});
      writer->end();
    } else {
      // As comments, so that the output is a shell script.
      fmt::print("# {}\n", describe_grid(spec));
      for (std::int64_t i = 0; i < shown; ++i) {
        const std::string values = "SWEEP_PARAMS=" + shell_word(Value(spec.space.at(i)).json()) + " ";
        fmt::print("{}{}\n", spec.injects_globals ? values : "", shell_line(command_of(i)));
      }
      if (shown < spec.planned_trials())
        fmt::print("# and {} more; --limit shows them\n", format_count(spec.planned_trials() - shown));
    }
    return kDone;
  }

 private:
  std::string file_;
  std::int64_t limit_ = 20;
  std::vector<std::string> overrides_;
};

}  // namespace

std::unique_ptr<Command> make_plan_command() {
  return std::make_unique<PlanCommand>();
}

}  // namespace sweep
