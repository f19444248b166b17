#include "orchestrator/exec/local/invocation.h"

#include <fmt/format.h>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/platform/network.h"

namespace sweep {

InvocationBuilder::InvocationBuilder(const LoadedSweep& sweep, const PythonFiles& python)
    : sweep_(sweep),
      helper_folder_(python.helper_folder()),
      deliveries_(make_parameter_deliveries(sweep.spec, python)) {}

Invocation InvocationBuilder::build(const Trial& trial, const fs::path& folder,
                                    const Variables& slot_variables) {
  const auto& [spec, program, warnings] = sweep_;
  int port = 0;
  ScriptInputs inputs{.macros = {
                          .program = program.path,
                          .interpreter = program.interpreter,
                          .workdir = spec.workdir,
                          .trial = std::to_string(trial.number),
                          .trial_dir = folder,
                          .trial_seed = std::to_string(trial.seed),
                          .port = [&] { return std::to_string(port == 0 ? port = find_free_port() : port); },
                      }};
  for (const auto& delivery : deliveries_) delivery->deliver(trial.point, folder, inputs);

  Invocation invocation{.folder = folder};
  SpawnRequest& request = invocation.request;
  const auto script =
      program.command.begin() + static_cast<std::ptrdiff_t>(program.python_script_word.value_or(0));
  request.arguments = expand_command({program.command.begin(), script}, inputs.macros);
  invocation.interpreter_words = request.arguments.size();
  request.arguments.insert(request.arguments.end(), inputs.wrapper.begin(), inputs.wrapper.end());
  invocation.script_index = request.arguments.size();
  for (std::string& word : expand_command({script, program.command.end()}, inputs.macros))
    request.arguments.push_back(std::move(word));
  if (request.arguments.empty()) request.arguments.emplace_back();

  request.cwd = spec.starts_in_trial_folder ? folder : spec.workdir;
  request.variables = slot_variables;
  request.variables["PWD"] = request.cwd;
  request.variables = environment(trial, inputs, std::move(request.variables));
  request.executable = locate_executable(request);
  invocation.files = std::move(inputs.files);
  return invocation;
}

Variables InvocationBuilder::environment(const Trial& trial, const ScriptInputs& inputs,
                                         Variables variables) const {
  const SweepSpec& spec = sweep_.spec;
  const MacroValues& macros = inputs.macros;
  // Python buffers output to a pipe, so epochs would arrive late, or be lost when the trial is killed.
  if (!environment_variable("PYTHONUNBUFFERED")) variables["PYTHONUNBUFFERED"] = "1";
  for (const auto& [name, value] : spec.env) {
    if (uses_absent_parameter(value, macros)) continue;
    // With `gpus`, the file's list of devices has already been divided among the slots.
    if (name != "CUDA_VISIBLE_DEVICES" || !spec.gpus) variables[name] = expand_word(value, macros);
  }
  // Our folder goes last, so that it hides none of the user's modules.
  const std::string python_path = effective_variable(variables, "PYTHONPATH").value_or("");
  variables["PYTHONPATH"] = python_path + (python_path.empty() ? "" : ":") + helper_folder_;
  variables["SWEEP_NAME"] = spec.name;
  variables["SWEEP_TRIAL"] = macros.trial;
  variables["SWEEP_ATTEMPT"] = std::to_string(trial.attempts);
  variables["SWEEP_REPEAT"] = std::to_string(trial.repeat);
  variables["SWEEP_SEED"] = macros.trial_seed;
  variables["SWEEP_TRIAL_DIR"] = macros.trial_dir;
  variables["SWEEP_WORKDIR"] = macros.workdir;
  for (const auto& [name, value] : inputs.variables) variables[name] = value;
  return variables;
}

std::string InvocationBuilder::locate_executable(const SpawnRequest& request) {
  const std::string& name = request.arguments.front();
  std::array search = {name, effective_variable(request.variables, "PATH").value_or("/usr/bin:/bin"),
                       request.cwd};
  if (!last_found_ || search != last_search_) {
    last_found_ = find_executable(name, search[1], request.cwd);
    last_search_ = std::move(search);
  }
  return last_found_.value_or(name);
}

void prepare_folder(const fs::path& folder, const std::vector<GeneratedFile>& files) {
  make_folders(folder);
  for (const GeneratedFile& file : files) write_file(file.path, file.text);
}

std::string explain_spawn_failure(const SpawnRequest& request, const Spawned& failure) {
  const std::string cause = system_message(failure.error);
  if (failure.chdir_failed) return fmt::format("cannot start in {}: {}", printable(request.cwd), cause);
  std::error_code ignored;
  const char* hint = "";
  if (failure.error == ENOEXEC) hint = "; a script needs a first line such as #!/bin/sh";
  if (failure.error == ENOENT && fs::exists(fs::path(request.cwd) / request.executable, ignored)) {
    hint = "; check the interpreter on its #! line, and that it has no Windows line ends";
  }
  return fmt::format("cannot start {}: {}{}", in_quotes(request.arguments.front()), cause, hint);
}

}  // namespace sweep
