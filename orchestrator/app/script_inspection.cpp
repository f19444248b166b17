#include "orchestrator/app/script_inspection.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/app/objective_guess.h"
#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/config/command.h"
#include "orchestrator/exec/local/python_files.h"
#include "orchestrator/model/json.h"
#include "orchestrator/platform/spawn.h"

namespace sweep {
namespace {

// Runs a tool of python/entry/inspect_script.py, and returns the answer of the first interpreter that gives
// one. Returns null on any failure, because missing advice must not stop a sweep.
Value ask_python(const std::vector<std::string>& interpreters, const std::string& tool,
                 const Fields& question) {
  try {
    const ScratchFolder scratch;
    const PythonFiles files{scratch.path()};
    files.write();
    const Descriptor dev_null = open_file("/dev/null", O_RDWR);
    for (const std::string& name : interpreters) {
      const auto python =
          find_executable(name, environment_variable("PATH").value_or(""), fs::current_path());
      if (!python) continue;
      const Descriptor answer = open_file(scratch.path() / "answer", O_WRONLY | O_CREAT | O_TRUNC);
      const Spawned child =
          spawn({.executable = *python,
                 .arguments = {*python, "-E", "-S", "-B", files.inspector(), tool, Value(question).json()},
                 .cwd = fs::current_path(),
                 .standard_streams = {dev_null.get(), answer.get(), dev_null.get()}});
      if (child.error == 0) TEMP_FAILURE_RETRY(::waitpid(child.pid, nullptr, 0));
      if (auto value = parse_json(try_read_file(scratch.path() / "answer").value_or("")))
        return std::move(*value);
    }
  } catch (const std::runtime_error&) {
    return {};
  }
  return {};
}

// Returns "" if the command has none of them.
std::string first_macro_in_command(const SweepSpec& spec, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::find(spec.command, "${" + name + "}") != spec.command.end()) return name;
  }
  return "";
}

// The name of the macro that turns the parameters into Hydra's overrides, or "".
std::string hydra_macro(const SweepSpec& spec) {
  const bool picks_config = std::ranges::any_of(spec.command, [](const std::string& word) {
    return word.starts_with("--config") || word.starts_with("-c");
  });
  return picks_config
             ? ""
             : first_macro_in_command(spec, {"args_hydra", "args_no_hyphens", "args_override_hydra"});
}

// The interpreter that trials run, or "" if a wrapper, a variable or a cluster may make it act differently.
std::string plain_interpreter(const LoadedSweep& sweep) {
  const auto& [spec, program, warnings] = sweep;
  const bool changes_python = std::ranges::any_of(spec.env, [](const auto& variable) {
    return variable.first == "PATH" || variable.first.starts_with("PYTHON");
  });
  if (program.python_script_word != 1U || changes_python || spec.runs_on_cluster()) return "";
  return program.command.front() == "${interpreter}" ? program.interpreter : program.command.front();
}

// What python/cleansweep/_inspect/check.py needs to know about the sweep.
Fields describe_for_check(const LoadedSweep& sweep) {
  const SweepSpec& spec = sweep.spec;
  SweepSpec without_lists = spec;
  std::erase_if(without_lists.command, [](const std::string& word) { return word.starts_with("${args"); });
  std::vector<std::string> leaves;
  std::vector<std::string> varying;
  std::vector<std::string> used_elsewhere;
  std::vector<std::string> sometimes_false;
  std::vector<std::string> lists;
  for (const Parameter& parameter : spec.space.parameters()) {
    const std::string& name = leaves.emplace_back(parameter.name);
    if (parameter.varies() || parameter.formula) varying.push_back(name);
    if (is_used_by_sweep_file(spec.injects_globals ? spec : without_lists, name) ||
        (spec.config_file && std::ranges::count(spec.config_file->document->names(), name) > 0))
      used_elsewhere.push_back(name);
    if (!parameter.path.empty()) continue;
    if (parameter.choices.index_of(false)) sometimes_false.push_back(name);
    if (parameter.example().kind() == Value::Kind::kList) lists.push_back(name);
  }
  SweepSpec only_env = spec;
  only_env.command.clear();
  const bool passes_variables = std::ranges::any_of(leaves, [&](const std::string& name) {
    return is_used_by_sweep_file(only_env, name) && !spec.space.is_formula_input(name);
  });
  return {{"script", sweep.program.script->string()},
          {"interpreter", plain_interpreter(sweep)},
          {"workdir", spec.workdir.string()},
          {"parameters", spec.space.top_level_names()},
          {"leaves", leaves},
          {"varying", varying},
          {"used_elsewhere", used_elsewhere},
          {"sometimes_false", sometimes_false},
          {"lists", lists},
          {"trials", spec.planned_trials().value_or(INT64_MAX)},
          {"jobs", spec.jobs},
          {"injects", spec.injects_globals},
          {"config_file", spec.config_file ? spec.config_file->path.string() : ""},
          {"has_own_cwd", spec.starts_in_trial_folder},
          {"flags", first_macro_in_command(spec, {"args", "args_no_equals", "args_no_boolean_flags"})},
          {"overrides", hydra_macro(spec)},
          {"passes_variables", passes_variables}};
}

std::vector<std::string> texts_in(const Value& list) {
  std::vector<std::string> texts;
  for (const Value& item : list.items()) texts.push_back(item.argument());
  return texts;
}

}  // namespace

ScriptCheck check_script(const LoadedSweep& sweep) {
  const Program& program = sweep.program;
  // A frozen script was checked when it was copied, and the original may have changed since.
  if (!program.script || !program.is_python() || program.script != program.script_contents) return {};
  // Try the trial's own interpreter first, since another version may not parse the script.
  std::vector<std::string> interpreters = {program.interpreter};
  if (program.command.front().find("/python") != std::string::npos)
    interpreters.insert(interpreters.begin(), sweep.spec.workdir / program.command.front());
  const Value answer = ask_python(interpreters, "check", describe_for_check(sweep));

  ScriptCheck check{.heavy_imports = texts_in(field(answer.fields(), "heavy_imports"))};
  for (const Value& finding : field(answer.fields(), "findings").items()) {
    const Fields& parts = finding.fields();
    const Value& file = field(parts, "file");
    const std::string name = fs::proximate(file.is_null() ? *program.script : fs::path(file.argument()));
    const Value& cell = field(parts, "cell");
    const std::string line = field(parts, "line").argument();
    check.findings.push_back(
        {cell.is_null() ? fmt::format("{}:{}:1", name, line)
                        : fmt::format("{}, cell {}, line {}", name, cell.argument(), line),
         field(parts, "message").argument(),
         static_cast<ScriptFinding::Severity>(field(parts, "severity").integer().value_or(0))});
    const std::vector<Parameter>& parameters = sweep.spec.space.parameters();
    const auto named = std::ranges::find(parameters, field(parts, "parameter").argument(), &Parameter::name);
    if (named != parameters.end()) check.findings.back().place = named->place;
  }
  return check;
}

ScriptDraft draft_for_script(const fs::path& script) {
  const Value answer = ask_python({"python3", "python"}, "draft", {{"script", script.string()}});
  const Fields& parts = answer.fields();
  if (answer.is_null()) return {.problem = "no Python 3.8 or later on PATH could read the script"};
  if (const Value* problem = find_field(parts, "problem")) return {.problem = problem->argument()};
  return {.settings = field(parts, "settings").argument(),
          .parameters = field(parts, "parameters").argument(),
          .objective = guess_objective(texts_in(field(parts, "logged_names")),
                                       texts_in(field(parts, "printed_lines"))),
          .notes = texts_in(field(parts, "notes"))};
}

}  // namespace sweep
