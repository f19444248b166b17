#pragma once

#include <array>
#include <string>
#include <vector>

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/exec/local/parameter_delivery.h"
#include "orchestrator/exec/local/python_files.h"
#include "orchestrator/platform/spawn.h"

namespace sweep {

// Everything needed to start one attempt.
struct Invocation {
  SpawnRequest request;
  fs::path folder;  // the trial's
  Point point;      // with the macros in its values expanded
  std::vector<GeneratedFile> files;
  std::vector<std::string> metric_files;  // absolute globs

  // For a Python script, `request.arguments` is: the interpreter's words, perhaps our launcher, the script,
  // its arguments.
  std::size_t interpreter_words = 0;
  std::size_t script_index = 0;
};

// Works out the command and environment of each attempt of a sweep. It writes no file.
class InvocationBuilder {
 public:
  // `sweep` must outlive the builder.
  InvocationBuilder(const LoadedSweep& sweep, const PythonFiles& python);

  // `slot_variables` tell the attempt which threads and GPUs it has. Throws EnvironmentError.
  Invocation build(const Trial& trial, const fs::path& folder, const Variables& slot_variables);

 private:
  Invocation build_watched(const fs::path& folder);
  void add_hook_variables(Variables& variables, const fs::path& cwd) const;
  Variables environment(const Trial& trial, const ScriptInputs& inputs, Variables variables) const;
  std::string python_path(const std::string& users, const fs::path& cwd) const;
  std::string locate_executable(const SpawnRequest& request);

  const LoadedSweep& sweep_;
  std::string launcher_;
  std::string helper_folder_;
  std::string startup_folder_;
  std::vector<std::unique_ptr<ParameterDelivery>> deliveries_;

  // The last successful search of PATH, by name, PATH and working folder. Most sweeps need only one.
  std::array<std::string, 3> last_search_;
  std::optional<fs::path> last_found_;
};

// Creates the trial's folder and the generated files. Throws EnvironmentError.
void prepare_folder(const fs::path& folder, const std::vector<GeneratedFile>& files);

// A message that says why the program did not start, and how to fix it.
std::string explain_spawn_failure(const SpawnRequest& request, const Spawned& failure);

}  // namespace sweep
