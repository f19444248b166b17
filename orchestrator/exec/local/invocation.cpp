#include "orchestrator/exec/local/invocation.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/ingest/files/metric_files.h"
#include "orchestrator/platform/network.h"

namespace sweep {
namespace {

// Only what the user wrote is a pattern. The macros' values and the working folder are plain text.
std::string glob_for(const std::string& path, const MacroValues& macros, const fs::path& cwd) {
  std::string pattern;
  std::size_t done = 0;
  for (const std::string& name : macros_in(path)) {
    const std::string macro = "${" + name + "}";
    const std::size_t start = path.find(macro, done);
    pattern.append(path, done, start - done).append(escape_for_glob(expand_word(macro, macros)));
    done = start + macro.size();
  }
  return fs::path(escape_for_glob(cwd.string())) / pattern.append(path, done);
}

}  // namespace

InvocationBuilder::InvocationBuilder(const LoadedSweep& sweep, const PythonFiles& python)
    : sweep_(sweep),
      launcher_(python.launcher()),
      helper_folder_(python.helper_folder()),
      startup_folder_(python.startup_folder()),
      deliveries_(make_parameter_deliveries(sweep)) {}

Invocation InvocationBuilder::build(const Trial& trial, const fs::path& folder,
                                    const Variables& slot_variables) {
  const auto& [spec, program, warnings] = sweep_;
  if (spec.source.is_watched) return build_watched(folder);
  int port = 0;
  ScriptInputs inputs{.macros = {
                          .program = program.path,
                          .interpreter = program.interpreter,
                          .workdir = spec.workdir,
                          .trial = std::to_string(trial.number),
                          .trial_dir = folder,
                          .trial_seed = std::to_string(trial.seed),
                          .is_for_hydra = program.uses_hydra,
                          .port = [&] { return std::to_string(port == 0 ? port = find_free_port() : port); },
                      }};
  Invocation invocation{.folder = folder, .point = expand_trial_macros(trial.point, inputs.macros).fields()};
  for (const auto& delivery : deliveries_) delivery->deliver(invocation.point, folder, inputs);

  SpawnRequest& request = invocation.request;
  const auto script =
      program.command.begin() + static_cast<std::ptrdiff_t>(program.python_script_word.value_or(0));
  request.arguments = expand_command({program.command.begin(), script}, inputs.macros);
  invocation.interpreter_words = request.arguments.size();
  const bool is_frozen = program.python_script_word && program.script_contents != program.script;
  if (spec.injects_globals || is_frozen) request.arguments.push_back(launcher_);
  invocation.script_index = request.arguments.size();
  for (std::string& word : expand_command({script, program.command.end()}, inputs.macros))
    request.arguments.push_back(std::move(word));
  if (request.arguments.empty()) request.arguments.emplace_back();

  request.cwd = spec.starts_in_trial_folder ? folder : spec.workdir;
  request.variables = slot_variables;
  request.variables["PWD"] = request.cwd;
  request.variables = environment(trial, inputs, std::move(request.variables));
  request.executable = locate_executable(request);
  for (const std::string& path : spec.metric_files)
    invocation.metric_files.push_back(glob_for(path, inputs.macros, request.cwd));
  invocation.files = std::move(inputs.files);
  return invocation;
}

// It must behave as it does alone, so it gets no seed, folder or count of threads.
Invocation InvocationBuilder::build_watched(const fs::path& folder) {
  const SweepSpec& spec = sweep_.spec;
  Invocation invocation{.request = {.arguments = spec.command, .variables = spec.env, .cwd = spec.workdir},
                        .folder = folder};
  add_hook_variables(invocation.request.variables, spec.workdir);
  invocation.request.executable = locate_executable(invocation.request);
  for (const std::string& path : spec.metric_files)
    invocation.metric_files.push_back(glob_for(path, {.workdir = spec.workdir}, spec.workdir));
  return invocation;
}

void InvocationBuilder::add_hook_variables(Variables& variables, const fs::path& cwd) const {
  // Python buffers output to a pipe, so epochs would arrive late, or be lost when the trial is killed.
  if (!environment_variable("PYTHONUNBUFFERED")) variables.try_emplace("PYTHONUNBUFFERED", "1");
  variables["PYTHONPATH"] = python_path(effective_variable(variables, "PYTHONPATH").value_or(""), cwd);
  std::vector<std::string> libraries;
  for (const MetricSource library : sweep_.spec.capture) libraries.emplace_back(name_of(library));
  variables["SWEEP_CAPTURE"] = join(libraries, ",");
  variables["SWEEP_WORKDIR"] = sweep_.spec.workdir;
}

Variables InvocationBuilder::environment(const Trial& trial, const ScriptInputs& inputs,
                                         Variables variables) const {
  const SweepSpec& spec = sweep_.spec;
  const MacroValues& macros = inputs.macros;
  // With a window, `plt.show()` would wait for ever.
  if (sweep_.program.runs_notebook) variables["MPLBACKEND"] = "module://__cleansweep__._trial.figures";
  for (const auto& [name, value] : spec.env) {
    if (uses_absent_parameter(value, macros)) continue;
    // With `gpus`, the file's list of devices has already been divided among the slots.
    if (name != "CUDA_VISIBLE_DEVICES" || !spec.gpus) variables[name] = expand_word(value, macros);
  }
  add_hook_variables(variables, variables["PWD"]);
  variables["SWEEP_NAME"] = spec.name;
  variables["SWEEP_METRIC"] = spec.objective ? reported_metric_of(spec.objective->name) : "";
  std::vector<std::string> objectives;
  for (const Criterion& each : spec.objectives()) objectives.push_back(reported_metric_of(each.name));
  variables["SWEEP_OBJECTIVES"] = Value(objectives).json();
  variables["SWEEP_TRIAL"] = macros.trial;
  variables["SWEEP_ATTEMPT"] = std::to_string(trial.attempts);
  variables["SWEEP_REPEAT"] = std::to_string(trial.repeat);
  variables["SWEEP_SEED"] = macros.trial_seed;
  variables["SWEEP_TRIAL_DIR"] = macros.trial_dir;
  if (const Snapshot& snapshot = spec.source.snapshot; !snapshot.folder.empty()) {
    variables["SWEEP_SNAPSHOT"] = snapshot.folder;
    variables["SWEEP_SNAPSHOT_ORIGINAL"] = snapshot.original(spec.workdir);
    if (!sweep_.program.is_python()) variables["SWEEP_HAS_WRAPPER"] = "1";
  }
  for (const auto& [name, value] : inputs.variables) variables[name] = value;
  return variables;
}

// Our folders go last, so that they hide none of the user's modules. But Python runs only the first
// `sitecustomize` that it finds, so ours must come before the user's, which it then runs.
std::string InvocationBuilder::python_path(const std::string& users, const fs::path& cwd) const {
  const std::string before = users.empty() ? "" : users + ":";
  const bool has_own_startup =
      !users.empty() && std::ranges::any_of(split(users, ':'), [&](std::string_view folder) {
        std::error_code ignored;
        return fs::exists(cwd / folder / "sitecustomize.py", ignored) ||
               fs::exists(cwd / folder / "sitecustomize", ignored);
      });
  return (has_own_startup ? startup_folder_ + ":" + before : before + startup_folder_ + ":") + helper_folder_;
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
