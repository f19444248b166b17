#include "orchestrator/app/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "orchestrator/app/executors.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/running_command.h"
#include "orchestrator/config/source_file.h"

namespace sweep {
namespace {

std::string describe_axis(const Space& space, const Axis& axis) {
  std::vector<std::string> names;
  for (const std::size_t member : axis.members) names.push_back(space.parameters()[member].name);
  const Parameter& first = space.parameters()[axis.members.front()];
  const std::string name = join(names, "+");
  if (!first.is_continuous()) return axis.size > 1 ? fmt::format("{} {}", format_count(axis.size), name) : "";
  return "continuous " + name;
}

std::string describe_plan(const SweepSpec& spec) {
  const Space& space = spec.space;
  std::vector<std::string> axes;
  for (const Axis& axis : space.axes()) axes.push_back(describe_axis(space, axis));
  std::erase(axes, "");
  if (spec.repeats > 1) axes.push_back(fmt::format("{} repeats", spec.repeats));
  const auto planned = spec.planned_trials();
  std::string text =
      fmt::format("{}: {}{}", spec.name, planned && space.rules().has_uncounted_tests() ? "at most " : "",
                  planned ? count_with_noun(*planned, "trial") : "trials until stopped");
  SweepSpec uncapped = spec;
  uncapped.run_cap.reset();
  if (const auto all = uncapped.planned_trials(); all && planned < all)
    text += fmt::format(" of {}, by run_cap", format_count(*all));
  if (spec.method != Method::kGrid) text += fmt::format(", chosen by {}", name_of(spec.method));
  if (spec.time_budget) text += ", for at most " + format_duration(*spec.time_budget);
  if (axes.empty()) return text;
  return fmt::format("{} ({}{})", text, join(axes, " x "),
                     space.rules().is_empty() ? "" : ", minus what 'when' and 'exclude' rule out");
}

std::string describe_stopping(const EarlyStopping& stopping) {
  constexpr std::size_t kMaxShown = 6;
  if (stopping.bands.empty())
    return fmt::format("Trials may be stopped early from epoch {}", stopping.first_check);
  const auto shown = std::span(stopping.bands).first(std::min(stopping.bands.size(), kMaxShown));
  return fmt::format("Hyperband's bands are at epochs {}{}", fmt::join(shown, ", "),
                     shown.size() < stopping.bands.size() ? ", ..." : "");
}

class PlanCommand : public Command {
 public:
  Syntax syntax() override {
    return {"plan",
            "Check a sweep file and show its commands, running nothing",
            {{"FILE", "", "The sweep file", &file_},
             {"--limit", "N", "How many commands to show (20)", &limit_},
             make_set_option(overrides_)},
            "  sweep plan sweep.yaml\n"
            "  sweep plan sweep.yaml --limit 1000 --format json",
            true};
  }

  int run(const CommonOptions& common) override {
    const CheckedSweep sweep =
        load_with_warnings({file_, read_source_file(file_), overrides_}, Purpose::kPlan, common.sweep);
    const SweepSpec& spec = sweep.spec;
    TrialPlan plan(sweep, common.database());
    std::int64_t shown = 0;
    const auto each_trial =
        [&](const std::function<void(const Trial&, const std::vector<std::string>&)>& show) {
          for (std::optional<TrialPlan::Entry> entry; shown < limit_ && (entry = plan.next()); ++shown)
            show(entry->trial, entry->command);
        };

    if (common.format == Format::kJson) {
      fmt::print(R"({{"name": {}, "trials": {}, "commands": [)", json_quote(spec.name),
                 Value(spec.planned_trials()).json());
      each_trial([&](const Trial&, const auto& command) {
        fmt::print("{}\n  {}", shown == 0 ? "" : ",", Value(command).json());
      });
      fmt::print("\n]}}\n");
    } else if (is_only_rows(common.format_or())) {
      const auto writer = make_table_writer(common.format_or(), stdout);
      writer->begin({"trial", "command"});
      each_trial([&](const Trial& trial, const auto& command) {
        writer->add({trial.number, shell_line(command)});
      });
      writer->end();
    } else {
      // As comments, so that the output is a shell script.
      fmt::print("# {}\n", describe_plan(spec));
      if (const auto request = describe_cluster_request(spec)) fmt::print("# {}\n", *request);
      if (spec.early_stopping) fmt::print("# {}\n", describe_stopping(*spec.early_stopping));
      if (!spec.learn_from.empty())
        fmt::print("# These points are only examples, since the earlier sweeps steer the search\n");
      else if (is_model_based(spec.method) &&
               spec.planned_trials().value_or(INT64_MAX) > std::int64_t{TrialPlan::kStartupPoints})
        fmt::print("# Past the first {} points these are only examples, since results steer the search\n",
                   TrialPlan::kStartupPoints);
      each_trial([&](const Trial& trial, const auto& command) {
        const std::string values = "SWEEP_PARAMS=" + shell_word(Value(trial.point).json()) + " ";
        fmt::print("{}{}\n", spec.injects_globals || spec.config_file ? values : "", shell_line(command));
      });
      if (const auto planned = spec.planned_trials(); !plan.is_over())
        fmt::print("# and {}more; --limit shows them\n", planned ? format_count(*planned - shown) + " " : "");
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
