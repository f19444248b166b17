#include "orchestrator/exec/ray/driver_link.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "orchestrator/base/error.h"
#include "orchestrator/exec/local/python_files.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/platform/spawn.h"

namespace sweep::ray {
namespace {

// The one that `ray` itself runs under, if that is on PATH.
fs::path python_with_ray() {
  const std::string search_path = environment_variable("PATH").value_or("/usr/bin:/bin");
  const fs::path here = fs::current_path();
  if (const auto ray = find_executable("ray", search_path, here)) {
    const std::string start = try_read_file(*ray, 4096).value_or("");
    fs::path named = start.starts_with("#!") ? start.substr(2, start.find_first_of(" \n") - 2) : "";
    if (named.filename().string().starts_with("python")) return named;
    if (const auto beside = find_executable("python3", ray->parent_path(), here)) return *beside;
  }
  if (const auto python = find_executable("python3", search_path, here)) return *python;
  throw EnvironmentError(
      "'executor: ray' needs Ray, and neither ray nor python3 is on PATH. "
      "Activate its environment, or add --set executor=local");
}

Fields driver_settings(const LoadedSweep& sweep, const fs::path& sweep_folder) {
  const auto& [spec, program, warnings] = sweep;
  const Snapshot& snapshot = spec.source.snapshot;
  Fields programs = {{"sweep", this_program_for_others()}};
  if (const fs::path worker = own_executable().parent_path() / "sweep-worker"; program.script == worker)
    programs.push_back({"sweep-worker", worker.string()});
  return {{"address", spec.ray->address},
          {"runtime_env", spec.ray->runtime_env},
          {"request", task_request(spec)},
          {"folder_limit", spec.ray->folder_limit},
          {"folder", sweep_folder.string()},
          {"scratch", (sweep_folder / "ray").string()},
          {"programs", std::move(programs)},
          {"snapshot", snapshot.folder.string()},
          {"code_root", snapshot.original(spec.workdir).string()},
          {"workdir", spec.workdir.string()},
          {"workdir_in_code", snapshot.workdir.string()},
          {"script", program.script != program.script_contents ? program.script->string() : ""}};
}

}  // namespace

Fields task_request(const SweepSpec& spec) {
  Fields request = {{"num_cpus", spec.threads.value_or(1)}, {"resources", spec.ray->resources}};
  if (spec.gpus) request.push_back({"num_gpus", *spec.gpus});
  if (spec.limits.memory_bytes) request.push_back({"memory", *spec.limits.memory_bytes});
  return request;
}

DriverLink::DriverLink(EventLoop& loop, const LoadedSweep& sweep, const fs::path& sweep_folder,
                       Fields settings, std::function<void(std::string_view)> on_line,
                       std::function<void()> on_end)
    : on_line_(std::move(on_line)) {
  const fs::path python = python_with_ray();
  const PythonFiles files{python_folder(sweep_folder)};
  files.write();
  make_folders(log_path(sweep_folder).parent_path());
  const Descriptor log = open_file(log_path(sweep_folder), O_WRONLY | O_CREAT | O_APPEND);
  Pipe commands = make_pipe();
  Pipe replies = make_pipe();
  // It starts in `workdir`, for the relative paths of `runtime_env`.
  const Spawned spawned =
      spawn({.executable = python,
             .arguments = {python, files.ray_driver()},
             .cwd = fs::is_directory(sweep.spec.workdir) ? sweep.spec.workdir : sweep_folder,
             .standard_streams = {commands.read_end.get(), replies.write_end.get(), log.get()}});
  if (spawned.error != 0) throw_system_error("cannot start " + python.string(), spawned.error);
  pid_ = spawned.pid;
  commands_ = std::move(commands.write_end);
  replies_ = std::move(replies.read_end);
  for (Field& each : driver_settings(sweep, sweep_folder)) settings.push_back(std::move(each));
  send("settings", std::move(settings));
  watch_ = loop.when_readable(replies_.get(), [this, on_end = std::move(on_end)] {
    if (!lines_.read(replies_.get(), on_line_)) on_end();
  });
}

DriverLink::~DriverLink() {
  watch_.reset();
  ::kill(-pid_, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

void DriverLink::send(const char* verb, const Value& argument) const {
  try_write(commands_.get(), Value(std::vector<Value>{verb, argument}).json() + "\n");
}

bool DriverLink::read() {
  pollfd readable = {replies_.get(), POLLIN, 0};
  TEMP_FAILURE_RETRY(::poll(&readable, 1, -1));
  return lines_.read(replies_.get(), on_line_);
}

}  // namespace sweep::ray
