#include "orchestrator/app/script_inspection.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/config/macros.h"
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

// The name of the macro that turns the parameters into --flags, or "" if the command has none.
std::string flags_macro(const SweepSpec& spec) {
  for (std::string name : {"args", "args_no_equals", "args_no_boolean_flags"}) {
    if (std::ranges::find(spec.command, "${" + name + "}") != spec.command.end()) return name;
  }
  return "";
}

// Whether `env` hands any parameter to the script.
bool passes_variables(const SweepSpec& spec) {
  for (const auto& [variable, text] : spec.env) {
    for (const std::string& macro : macros_in(text)) {
      if (macro.starts_with("args") || parameter_of_macro(macro, spec.space.names())) return true;
    }
  }
  return false;
}

// What python/cleansweep/_inspect/check.py needs to know about the sweep.
Fields describe_for_check(const LoadedSweep& sweep) {
  const SweepSpec& spec = sweep.spec;
  std::vector<std::string> sometimes_false;
  std::vector<std::string> lists;
  for (const Parameter& parameter : spec.space.parameters()) {
    if (!parameter.path.empty()) continue;
    if (parameter.choices.index_of(false)) sometimes_false.push_back(parameter.name);
    if (parameter.example().kind() == Value::Kind::kList) lists.push_back(parameter.name);
  }
  return {{"script", sweep.program.script->string()},
          {"parameters", spec.space.top_level_names()},
          {"sometimes_false", sometimes_false},
          {"lists", lists},
          {"trials", spec.planned_trials().value_or(INT64_MAX)},
          {"jobs", spec.jobs},
          {"injects", spec.injects_globals},
          {"has_own_cwd", spec.starts_in_trial_folder},
          {"flags", flags_macro(spec)},
          {"passes_variables", passes_variables(spec)}};
}

}  // namespace

ScriptCheck check_script(const LoadedSweep& sweep) {
  const Program& program = sweep.program;
  if (!program.script || program.script->extension() != ".py") return {};
  // Try the trial's own interpreter first, since another version may not parse the script.
  std::vector<std::string> interpreters = {program.interpreter};
  if (program.command.front().find("/python") != std::string::npos)
    interpreters.insert(interpreters.begin(), sweep.spec.workdir / program.command.front());
  const Value answer = ask_python(interpreters, "check", describe_for_check(sweep));

  ScriptCheck check;
  const std::string script_name = fs::proximate(*program.script);
  for (const Value& finding : field(answer.fields(), "findings").items()) {
    check.warnings.push_back(fmt::format("{}:{}:1: warning: {}", script_name,
                                         finding.items().at(0).argument(), finding.items().at(1).argument()));
  }
  for (const Value& module : field(answer.fields(), "heavy_imports").items())
    check.heavy_imports.push_back(module.argument());
  return check;
}

std::optional<std::string> draft_for_script(const fs::path& script) {
  const Value answer =
      ask_python({"python3", "python"}, "draft", {{"script", fs::absolute(script).string()}});
  return answer.is_null() ? std::nullopt : std::optional(answer.argument());
}

}  // namespace sweep
