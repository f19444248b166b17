#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "orchestrator/app/sweep_check.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/running_command.h"
#include "orchestrator/config/source_file.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

Fields figures_of(const FirstReports& point) {
  Fields figures;
  for (const Metric& metric : point.metrics) figures.push_back({metric.name, metric.value});
  return figures;
}

Fields fields_of(const SweepCheck& check) {
  std::vector<Value> points;
  for (const FirstReports& point : check.points) {
    points.emplace_back(Fields{{"params", point.trial.point},
                               {"command", point.command},
                               {"got", point.exit.deliveries},
                               {"metrics", figures_of(point)},
                               {"objective_origin", point.exit.objective_origin},
                               {"seconds", point.exit.seconds},
                               {"error_tail", point.failure.empty() ? "" : point.exit.error_tail}});
  }
  return {{"ok", check.problems.empty()},
          {"problems", check.problems},
          {"metrics", check.metrics},
          {"warnings", check.warnings},
          {"points", points},
          {"points_differ", check.do_points_differ},
          {"trial_seconds", check.trial_seconds},
          {"sweep_seconds", check.sweep_seconds}};
}

void write_point(const SweepSpec& spec, const FirstReports& point, const Terminal& terminal) {
  const auto line = [&](const char* label, const std::string& text) {
    if (!text.empty())
      fmt::print("{}\n", terminal.wrap(text, fmt::format("  {:9}", label), std::string(11, ' ')));
  };
  fmt::print("{}\n", terminal.paint(TextStyle::kBold, fmt::format("Point {}", point.trial.number + 1)));
  line("values", display_fields(spec.space.flatten(point.trial.point)));
  // Our launcher's path would only distract.
  std::vector<std::string> command = point.command;
  std::erase_if(command, [](const std::string& word) { return word.ends_with("/entry/launch.py"); });
  line("command", shell_line(command));
  for (const std::string& delivery : point.exit.deliveries) line("got", printable(delivery));
  line("read", display_fields(figures_of(point)));
  if (spec.objective && !point.exit.objective_origin.empty())
    line("metric",
         cut_to_width(printable(spec.objective->name + ", from " + point.exit.objective_origin), 300));
  line("ended", fmt::format("{} after {}",
                            !point.failure.empty() ? "failed"
                            : point.has_completed  ? "completed"
                                                   : "stopped",
                            format_duration(point.exit.seconds)));
  if (!point.failure.empty() && !point.exit.error_tail.empty()) {
    for (const std::string_view text : split(point.exit.error_tail, '\n'))
      fmt::print("  | {}\n", printable(text));
  }
  fmt::print("\n");
}

std::string describe_time(const SweepSpec& spec, const SweepCheck& check) {
  if (!check.trial_seconds) {
    const auto epoch = check.points.front().epoch_seconds;
    return fmt::format(
        "{}The sweep's time cannot be told, since no parameter gives the number of epochs or steps.",
        epoch ? fmt::format("An epoch takes about {}. ", format_duration(*epoch)) : "");
  }
  const std::string trial = "A trial takes about " + format_duration(*check.trial_seconds);
  if (!check.sweep_seconds)
    return trial + (spec.time_budget ? ", and the sweep runs for " + format_duration(*spec.time_budget) + "."
                                     : ", and the sweep runs until it is stopped.");
  return fmt::format(
      "{}, so the {} about {}, {} at a time{}.", trial,
      count_with_noun(*spec.planned_trials(), "trial") + (spec.planned_trials() == 1 ? " takes" : " take"),
      format_duration(*check.sweep_seconds), spec.jobs, spec.early_stopping ? ", or less with pruning" : "");
}

void write_check(const SweepSpec& spec, const SweepCheck& check, const std::string& next_command) {
  const Terminal terminal(STDOUT_FILENO);
  const auto line = [&](const std::string& text) { fmt::print("{}\n", terminal.wrap(text, "", "  ")); };
  for (const FirstReports& point : check.points) write_point(spec, point, terminal);
  if (check.do_points_differ == true) line("The two points give different figures.");
  if (!check.points.empty() && check.problems.empty()) line(describe_time(spec, check));
  for (const std::string& warning : check.warnings) {
    const bool has_label = warning.find(": warning: ") != std::string::npos;
    fmt::print("{}\n",
               terminal.paint(TextStyle::kWarning,
                              terminal.wrap((has_label ? "" : "Warning: ") + printable(warning), "", "  ")));
  }
  for (const std::string& problem : check.problems)
    fmt::print("{}\n",
               terminal.paint(TextStyle::kBad, terminal.wrap("Problem: " + printable(problem), "", "  ")));
  if (!check.problems.empty()) return;
  fmt::print("{} Next:\n  {}\n",
             check.warnings.empty() ? terminal.paint(TextStyle::kGood, "No problem found.")
                                    : "Nothing is sure to be wrong, but read the warnings.",
             printable(next_command));
}

class CheckCommand : public Command {
 public:
  Syntax syntax() override {
    return {"check",
            "Try two points until their first reports, storing nothing",
            {{"FILE", "", "The sweep file", &file_},
             {"--timeout", "SECONDS", "How long a point may take to report (1800)", &timeout_},
             make_set_option(overrides_)},
            "  sweep check sweep.yaml\n"
            "  sweep check sweep.yaml --set executor=local --format json",
            true};
  }

  int run(const CommonOptions& common) override {
    if (is_only_rows(common.format_or()))
      throw UsageError("`sweep check` prints no table; use --format json");
    std::signal(SIGPIPE, SIG_IGN);
    LoadedSweep sweep = load_sweep({file_, read_source_file(file_), overrides_}, Purpose::kRun);
    const SweepCheck check = check_sweep(sweep, static_cast<Seconds>(timeout_), [](const Trial& trial) {
      say(fmt::format("Starting point {}.", trial.number + 1));
    });
    if (check.signal) return kSignalBase + *check.signal;
    if (common.format == Format::kJson) {
      fmt::print("{}\n", Value(fields_of(check)).json());
    } else {
      std::vector<std::string> words = {"run", file_};
      for (const std::string& each : overrides_) words.insert(words.end(), {"--set", each});
      write_check(sweep.spec, check, common.suggest(shell_line(words)));
    }
    return check.problems.empty() ? kDone : kTrialFailed;
  }

 private:
  std::string file_;
  std::int64_t timeout_ = 1800;
  std::vector<std::string> overrides_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() {
  return std::make_unique<CheckCommand>();
}

}  // namespace sweep
