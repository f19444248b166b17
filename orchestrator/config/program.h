#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// A sweep's command, found on this machine.
struct Program {
  std::string path;                  // what ${program} stands for
  std::string interpreter;           // what ${interpreter} stands for
  std::vector<std::string> command;  // the spec's, with paths that hold from where trials start
  std::optional<fs::path> script;    // the file whose changes would change results
  std::optional<std::size_t>
      python_script_word;  // which word of the command is a .py file for something to run
  std::string problem;     // why it cannot run, with the mend; empty when it can
};

Program find_program(const SweepSpec& spec);

// Searches as execvp does, for a process that starts in `cwd`.
std::optional<fs::path> find_executable(const std::string& name, const std::string& search_path,
                                        const fs::path& cwd);

}  // namespace sweep
