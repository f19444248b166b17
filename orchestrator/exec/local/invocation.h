#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/exec/local/python_files.h"
#include "orchestrator/model/trial.h"
#include "orchestrator/platform/spawn.h"

namespace sweep {

// Exactly how one attempt is started.
struct Invocation {
  SpawnRequest request;
  std::size_t words_before_script = 0;  // of a Python script: its interpreter, and any wrapper
  std::optional<fs::path> args_file;    // to be written, for ${args_json_file}
};

// Touches no file. `slot` holds the variables of the slot that the attempt will run in.
Invocation make_invocation(const LoadedSweep& sweep, const Trial& trial, const fs::path& folder,
                           const Variables& slot, const PythonFiles& python);

// Makes the trial's folder, and the files in it that the command names. Throws EnvironmentError.
void prepare_folder(const fs::path& folder, const Invocation& invocation);

// What went wrong, and the mend.
std::string explain_spawn_failure(const SpawnRequest& request, const Spawned& failure);

}  // namespace sweep
