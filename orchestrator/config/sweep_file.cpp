#include "orchestrator/config/sweep_file.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "orchestrator/base/quote.h"
#include "orchestrator/config/command.h"
#include "orchestrator/config/config_file.h"
#include "orchestrator/config/keys.h"
#include "orchestrator/config/overrides.h"
#include "orchestrator/config/patterns.h"
#include "orchestrator/config/ray_reader.h"
#include "orchestrator/config/scalars.h"
#include "orchestrator/config/search_reader.h"
#include "orchestrator/config/slurm_reader.h"
#include "orchestrator/config/source_settings.h"
#include "orchestrator/config/yaml.h"

namespace sweep {
namespace {

constexpr int kMaxJobs = 4096;
constexpr int kMaxJobsOnCluster = 100'000;
constexpr int kMaxFailureCount = 1'000'000;

bool changes_to_own_folder(const Program& program) {
  static const RE2 kChange(R"(\bcd .*dirname.*(\$0|\$\{0|BASH_SOURCE))", RE2::Latin1);
  return program.script && !program.is_python() &&
         RE2::PartialMatch(try_read_file(*program.script_contents).value_or(""), kChange);
}

std::string problem_with_preloaded_module(const std::string& module) {
  if (module != "true" && module.find_first_of(" ,/-") == std::string::npos && !module.ends_with(".py"))
    return "";
  return "'preload' takes modules as `import` names them, as in [tensorflow, keras]";
}

// Reads the whole file. The order in `read` matters, since later sections are checked against earlier ones.
class SweepFileReader {
 public:
  SweepFileReader(const SweepSource& source, Purpose purpose)
      : diagnostics_(source.path, source.overrides, purpose) {
    spec_.source = source;
  }

  LoadedSweep read() {
    root_ = parse_yaml(spec_.source.text, diagnostics_);
    if (root_.kind != Node::Kind::kMap) {
      diagnostics_.fail(
          root_.where,
          "a sweep file is YAML with keys such as 'program:' and 'parameters:'; `sweep init` writes one");
    }
    apply_overrides(root_, spec_.source.overrides, diagnostics_);
    if (!errors_.attempt([&] { check_keys(root_, sweep_keys(), diagnostics_); }))
      correct_misspelt_keys(root_, sweep_keys());
    errors_.attempt([&] { read_names(); });
    const bool has_space = read_search(root_, spec_, diagnostics_, errors_);
    read_resources();
    errors_.attempt([&] { read_executor(); });
    read_limits();
    const bool has_folders = errors_.attempt([&] { read_folders(); });
    read_script_settings(has_space);
    Program program;
    if (has_folders) errors_.attempt([&] { program = read_program(has_space); });
    errors_.throw_if_any();
    return {std::move(spec_), std::move(program), diagnostics_.warnings()};
  }

 private:
  Program read_program(bool has_space) {
    read_command(root_, spec_, diagnostics_);
    // The program's name may hold a parameter.
    if (!has_space && find_non_null("command") != nullptr) return {};
    Program program = find_program(spec_);
    if (!program.problem.empty())
      diagnostics_.cannot_run(location_of(spec_.program.empty() ? "command" : "program"), program.problem);
    if (spec_.injects_globals && program.problem.empty() && !program.python_script_word) {
      diagnostics_.fail(location_of("inject"),
                        "'inject' needs a .py file that Python is given, as in 'program: train.py'");
    }
    if (spec_.config_file) check_against_config_file(root_, spec_, diagnostics_);
    if (spec_.takes_snapshot && changes_to_own_folder(program)) {
      diagnostics_.warn(
          location_of("snapshot"),
          "the script changes to its own folder, which is then the copy's, so new files are written there; "
          "use $SWEEP_WORKDIR or $SWEEP_TRIAL_DIR instead");
    }
    if (program.uses_hydra) warn_of_shared_hydra_folder(program);
    return program;
  }

  // Reads a setting that does not depend on the others, if the file has it.
  void read_key(std::string_view key, const std::function<void(const Node&)>& take) {
    if (const Node* node = find_non_null(key)) errors_.attempt([&] { take(*node); });
  }

  const Node* find_non_null(std::string_view key) const { return root_.find_non_null(key); }

  Location location_of(std::string_view key) const {
    return find_non_null(key) == nullptr ? root_.where : find_non_null(key)->where;
  }

  int read_int(const Node& node, int low, int high) const {
    return static_cast<int>(read_integer(node, low, high, diagnostics_));
  }

  void read_names() {
    spec_.name = find_non_null("name") == nullptr ? spec_.source.path.stem().string()
                                                  : read_text(*find_non_null("name"), diagnostics_);
    const std::string problem = problem_with_sweep_name(spec_.name);
    if (!problem.empty()) diagnostics_.fail(location_of("name"), problem);
    if (const Node* node = find_non_null("description")) spec_.description = node->text;
  }

  void read_resources() {
    read_key("threads", [&](const Node& node) { spec_.threads = read_int(node, 1, kMaxJobs); });
    read_key("gpus", [&](const Node& node) {
      const double gpus = read_number(node, diagnostics_).real();
      const bool is_share = gpus >= 0.01 && gpus < 1;
      if (!is_share && (gpus < 0 || gpus > kMaxJobs || gpus != std::floor(gpus))) {
        fail_expecting(node,
                       "a whole number of GPUs for each trial, or a share of one from 0.01 up, such as 0.5",
                       diagnostics_);
      }
      spec_.gpus = gpus;
    });
  }

  void read_executor() {
    const Node* executor = find_non_null("executor");
    const std::string name =
        executor == nullptr ? "" : read_choice(*executor, {"local", "slurm", "ray"}, diagnostics_);
    for (const char* key : {"slurm", "ray"}) {
      if (executor == nullptr && find_non_null(key) != nullptr)
        diagnostics_.warn(find_non_null(key)->key_where,
                          fmt::format("'{0}' has no effect without 'executor: {0}'", key));
    }
    read_key("jobs", [&](const Node& node) {
      spec_.jobs = read_int(node, 1, name == "slurm" || name == "ray" ? kMaxJobsOnCluster : kMaxJobs);
    });
    if (name == "slurm") read_slurm(root_, spec_, diagnostics_);
    if (name == "ray") spec_.ray = read_ray(find_non_null("ray"), diagnostics_);
  }

  Seconds read_time_limit(const Node& node) const {
    const Seconds limit = read_duration(node, diagnostics_);
    if (limit == 0) fail_expecting(node, "above 0; leave it out for no limit", diagnostics_);
    return limit;
  }

  void read_limits() {
    Limits& limits = spec_.limits;
    read_key("timeout", [&](const Node& node) { limits.timeout = read_time_limit(node); });
    read_key("stall_timeout", [&](const Node& node) { limits.stall_timeout = read_time_limit(node); });
    read_key("grace", [&](const Node& node) { limits.grace = read_duration(node, diagnostics_); });
    read_key("memory",
             [&](const Node& node) { limits.memory_bytes = read_size(node, 1 << 20, diagnostics_); });
    read_key("log_limit",
             [&](const Node& node) { limits.log_bytes = read_size(node, 4 << 10, diagnostics_); });
    read_key("retries", [&](const Node& node) { spec_.retries = read_int(node, 0, kMaxFailureCount); });
    read_key("max_failures",
             [&](const Node& node) { spec_.max_failures = read_int(node, 0, kMaxFailureCount); });
    read_key("keep", [&](const Node& node) {
      spec_.keep = read_integer(node, 0, INT64_MAX, diagnostics_);
      if (spec_.keep > 0) require_clear_goals(node);
    });
  }

  // With the wrong goal, `keep` would delete the best models.
  void require_clear_goals(const Node& keep) const {
    static const RE2 kIsClear(R"((?i)loss|err|\.(min|max)$)", RE2::Latin1);
    const Node* metric = find_non_null("metric");
    if (metric == nullptr)
      diagnostics_.fail(keep.key_where, "'keep' needs a 'metric' to tell the best trials; add one");
    for (const Node& each : metric->kind == Node::Kind::kList ? metric->children : std::vector{*metric}) {
      const std::string& name = (each.find("name") != nullptr ? *each.find("name") : each).text;
      if (name.empty() || each.find_non_null("goal") != nullptr || is_measured(name) ||
          RE2::PartialMatch(name, kIsClear))
        continue;
      diagnostics_.fail(
          each.where,
          fmt::format(
              "'keep' deletes files, so say which {} is best: {{name: {}, goal: maximize}}, or minimize",
              in_quotes(name), printable(name)));
    }
  }

  // Reads one text or a list of them. `problem_with` returns an error message for an invalid one.
  std::vector<std::string> read_texts(
      const Node& node, const std::function<std::string(const std::string&)>& problem_with) const {
    constexpr std::size_t kMaxTexts = 100;
    std::vector<std::string> texts;
    if (node.children.size() > kMaxTexts)
      fail_expecting(node, fmt::format("a list of at most {}", kMaxTexts), diagnostics_);
    for (Node item : node.kind == Node::Kind::kList ? node.children : std::vector{node}) {
      item.key = node.key;
      const std::string problem = problem_with(texts.emplace_back(read_text(item, diagnostics_)));
      if (!problem.empty()) diagnostics_.fail(item.where, problem);
    }
    return texts;
  }

  void warn_of_shared_hydra_folder(const Program& program) {
    const auto names_folder = [](const std::string& word) {
      return word == "${args_hydra}" || word.find("hydra.run.dir") != std::string::npos;
    };
    if (spec_.jobs == 1 || spec_.starts_in_trial_folder ||
        std::ranges::any_of(program.command, names_folder) ||
        std::ranges::any_of(spec_.space.names(), names_folder))
      return;
    diagnostics_.warn(
        location_of("command"),
        "Hydra names a run's folder by the second, so trials that start together share one; pass the "
        "parameters with ${args_hydra}, or add 'hydra.run.dir=${trial_dir}' to 'command'");
  }

  void read_script_settings(bool has_space) {
    read_key("snapshot", [&](const Node& node) { spec_.takes_snapshot = read_boolean(node, diagnostics_); });
    spec_.takes_snapshot |= spec_.ray.has_value();  // it is what travels to the nodes
    if (!spec_.takes_snapshot) spec_.source.snapshot = {};
    read_key("inject", [&](const Node& node) {
      spec_.injects_globals = read_choice(node, {"globals"}, diagnostics_) == "globals";
    });
    read_key("profile", [&](const Node& node) { spec_.samples_stacks = read_profile(node, diagnostics_); });
    read_key("scrape", [&](const Node& node) { spec_.scrape = read_texts(node, problem_with_pattern); });
    read_key("capture", [&](const Node& node) { spec_.capture = read_capture(node, diagnostics_); });
    read_key("preload",
             [&](const Node& node) { spec_.preload = read_texts(node, problem_with_preloaded_module); });
    if (!has_space) return;
    read_key("config_file",
             [&](const Node& node) { spec_.config_file = read_config_file(node, spec_, diagnostics_); });
    read_key("metric_files", [&](const Node& node) {
      spec_.metric_files =
          read_texts(node, [&](const std::string& path) { return problem_with_metric_file(path, spec_); });
    });
  }

  void read_folders() {
    fs::path workdir = fs::absolute(spec_.source.path).parent_path();
    if (const Node* node = find_non_null("workdir")) {
      const std::string text = read_text(*node, diagnostics_);
      const auto home = environment_variable("HOME");
      workdir /= home && (text == "~" || text.starts_with("~/")) ? *home + text.substr(1) : text;
    }
    std::error_code error;
    spec_.workdir = fs::canonical(workdir, error);
    if (error || !fs::is_directory(spec_.workdir)) {
      spec_.workdir = workdir.lexically_normal();
      diagnostics_.cannot_run(
          location_of("workdir"),
          fmt::format("there is no folder {} for trials to start in; fix 'workdir'", spec_.workdir.string()));
    }
    if (const Node* node = find_non_null("cwd")) {
      spec_.starts_in_trial_folder = read_choice(*node, {"workdir", "trial"}, diagnostics_) == "trial";
      if (spec_.starts_in_trial_folder) warn_of_relative_paths();
    }
  }

  void warn_of_relative_paths() {
    for (const Parameter& parameter : spec_.space.parameters()) {
      const Value value = parameter.example();
      const fs::path path = value.argument();
      std::error_code ignored;
      if (value.kind() == Value::Kind::kText && !path.empty() && path.is_relative() &&
          fs::exists(spec_.workdir / path, ignored)) {
        const Node* definition = find_non_null("parameters")->find(parameter.name);
        diagnostics_.warn((definition != nullptr ? definition : find_non_null("parameters"))->where,
                          fmt::format("with 'cwd: trial', trials will not find {} where they start; if it is "
                                      "a path, start it with ${{workdir}}/",
                                      in_quotes(path.string())));
      }
    }
  }

  Diagnostics diagnostics_;
  ErrorList errors_;
  Node root_;
  SweepSpec spec_;
};

}  // namespace

LoadedSweep load_sweep(const SweepSource& source, Purpose purpose) {
  return SweepFileReader(source, purpose).read();
}

std::string problem_with_sweep_name(const std::string& name) {
  constexpr std::size_t kMaxNameBytes = 200;
  if (!name.empty() && name.size() <= kMaxNameBytes && printable(name) == name) return "";
  return fmt::format("a sweep's name is 1 to {} bytes of text without control characters; choose another",
                     kMaxNameBytes);
}

}  // namespace sweep
