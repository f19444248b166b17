#include "orchestrator/store/result_settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"

namespace sweep {
namespace {

std::string show(const Value& setting) {
  if (setting.is_null()) return "(none)";
  if (setting.kind() != Value::Kind::kList) return printable(setting.argument());
  std::string line;
  for (const Value& item : setting.items()) {
    const std::string word = item.argument();
    line += (line.empty() ? "" : " ") +
            (word.find(' ') == std::string::npos ? printable(word) : shell_word(word));
  }
  return line;
}

constexpr const char* kPruning = "pruning";

// When a trial can first be pruned, and by what.
Value pruning_of(const SweepSpec& spec) {
  const auto& rule = spec.early_stopping;
  if (!rule || !spec.objective) return {};
  return std::vector<Value>{spec.objective->name,
                            static_cast<int>(rule->rule),
                            rule->first_check,
                            rule->patience,
                            rule->bands.empty() ? 0 : rule->bands.front(),
                            rule->unit ? static_cast<int>(*rule->unit) : -1};
}

}  // namespace

bool has_pruning_changed(const Fields& stored, const SweepSpec& spec) {
  return field(stored, kPruning).identity() != pruning_of(spec).identity();
}

Fields result_settings_of(const SweepSpec& spec) {
  std::vector<std::string> command = spec.command;
  std::ranges::replace(command, std::string("${program}"), spec.program);
  const auto names_program = [](const std::string& word) {
    return word.find("${program}") != std::string::npos;
  };
  if (std::ranges::any_of(command, names_program)) command.push_back("(program: " + spec.program + ")");

  Value metric;
  if (const auto& objective = spec.objective) {
    metric = fmt::format("{} ({}, {}{})", objective->name, name_of(objective->goal),
                         name_of(objective->summary), objective->averages_folds ? ", mean of folds" : "");
  }
  Fields env;
  for (const auto& [name, value] : spec.env) env.push_back({name, value});
  std::vector<std::string> capture;
  for (const MetricSource library : spec.capture) capture.emplace_back(name_of(library));
  return {
      {"command", command},
      {"metric", metric},
      {"seed", spec.seed},
      {"env", env},
      {"inject", spec.injects_globals},
      {"config_file",
       spec.config_file ? Value(spec.config_file->path.lexically_relative(spec.workdir).string()) : Value()},
      {"scrape", spec.scrape},
      {"capture", capture},
      {"metric_files", spec.metric_files},
      {kPruning, pruning_of(spec)}};
}

std::vector<SettingChange> changed_settings(const Fields& stored, const Fields& wanted) {
  std::vector<SettingChange> changes;
  for (const auto& [setting, value] : wanted) {
    const Value* before = find_field(stored, setting);
    if (setting == kPruning || before == nullptr || before->identity() == value.identity()) continue;
    const bool only_warns =
        setting == "env" || setting == "scrape" || setting == "capture" || setting == "metric_files";
    changes.push_back({setting, show(*before), show(value), !only_warns});
  }
  return changes;
}

}  // namespace sweep
