#include "orchestrator/exec/local/invocation.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/config/macros.h"

namespace sweep {
namespace {

// Binding reserves nothing once the socket is closed, but the kernel picks among thousands at random.
int free_port() {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(socket.get(), generic, size) != 0 || ::getsockname(socket.get(), generic, &size) != 0) {
    throw_system_error("cannot find a free port for ${port}");
  }
  return ntohs(address.sin_port);
}

}  // namespace

Invocation make_invocation(const LoadedSweep& sweep, const Trial& trial, const fs::path& folder,
                           const Variables& slot, const PythonFiles& python) {
  const SweepSpec& spec = sweep.spec;
  Invocation invocation;
  int port = 0;
  const MacroValues macros{
      .point = trial.point,
      .parameters = spec.space.constraints().is_empty() ? std::vector<std::string>() : spec.space.names(),
      .program = sweep.program.path,
      .interpreter = sweep.program.interpreter,
      .workdir = spec.workdir,
      .trial = std::to_string(trial.number),
      .trial_dir = folder,
      .trial_seed = std::to_string(trial.seed),
      .port = [&] { return std::to_string(port == 0 ? port = free_port() : port); },
      .args_json_file = [&] { return invocation.args_file.emplace(folder / "params.json").string(); },
  };
  SpawnRequest& request = invocation.request;
  const std::vector<std::string>& words = sweep.program.command;
  const auto script =
      words.begin() + static_cast<std::ptrdiff_t>(sweep.program.python_script_word.value_or(0));
  request.arguments = expand_command({words.begin(), script}, macros);
  invocation.words_before_script = request.arguments.size();
  if (spec.injects_globals) request.arguments.push_back(python.launcher());
  for (std::string& word : expand_command({script, words.end()}, macros))
    request.arguments.push_back(std::move(word));
  request.cwd = spec.starts_in_trial_folder ? folder : spec.workdir;

  Variables& variables = request.variables = slot;
  // Into a pipe Python holds its output back, so epochs would come late and die with the trial.
  if (!environment_variable("PYTHONUNBUFFERED")) variables["PYTHONUNBUFFERED"] = "1";
  variables["PWD"] = request.cwd;
  for (const auto& [name, value] : spec.env) {
    if (names_absent_parameter(value, macros)) continue;
    // With `gpus`, the file's list is what the slots divide among them.
    if (name != "CUDA_VISIBLE_DEVICES" || !spec.gpus) variables[name] = expand_word(value, macros);
  }
  // Last, so that a copy of the helper that the user installed there wins.
  const std::string python_path = effective_variable(variables, "PYTHONPATH").value_or("");
  variables["PYTHONPATH"] = python_path + (python_path.empty() ? "" : ":") + python.helper_folder().string();
  variables["SWEEP_NAME"] = spec.name;
  variables["SWEEP_TRIAL"] = macros.trial;
  variables["SWEEP_ATTEMPT"] = std::to_string(trial.attempts);
  variables["SWEEP_REPEAT"] = std::to_string(trial.repeat);
  variables["SWEEP_SEED"] = macros.trial_seed;
  variables["SWEEP_PARAMS"] = Value(trial.point).json();
  variables["SWEEP_TRIAL_DIR"] = macros.trial_dir;
  variables["SWEEP_WORKDIR"] = macros.workdir;

  if (request.arguments.empty()) request.arguments.emplace_back();
  const std::string& name = request.arguments.front();
  const auto found =
      find_executable(name, effective_variable(variables, "PATH").value_or("/usr/bin:/bin"), request.cwd);
  request.executable = found.value_or(name);
  return invocation;
}

void prepare_folder(const fs::path& folder, const Invocation& invocation) {
  make_folders(folder);
  if (invocation.args_file)
    write_file(*invocation.args_file, invocation.request.variables.at("SWEEP_PARAMS") + "\n");
}

std::string explain_spawn_failure(const SpawnRequest& request, const Spawned& failure) {
  const std::string cause = system_message(failure.error);
  if (failure.chdir_failed) return fmt::format("cannot start in {}: {}", printable(request.cwd), cause);
  std::error_code ignored;
  const char* mend = "";
  if (failure.error == ENOEXEC) mend = "; a script needs a first line such as #!/bin/sh";
  if (failure.error == ENOENT && fs::exists(fs::path(request.cwd) / request.executable, ignored)) {
    mend = "; check the interpreter on its #! line, and that it has no Windows line ends";
  }
  return fmt::format("cannot start {}: {}{}", in_quotes(request.arguments.front()), cause, mend);
}

}  // namespace sweep
