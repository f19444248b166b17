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
  std::vector<std::string> command;  // the spec's command, with paths that are valid where trials start
  std::optional<fs::path> script;    // the file whose changes would change results
  std::optional<fs::path> script_contents;  // its copy in the snapshot, or else the same
  bool uses_hydra = false;
  bool runs_notebook = false;  // `script` is a notebook, which our launcher runs
  // The index in `command` of the .py file or notebook that an earlier word runs, if any.
  std::optional<std::size_t> python_script_word;
  std::string problem;  // why it cannot run and how to fix that; empty if it can run

  bool is_python() const { return runs_notebook || (script && script->extension() == ".py"); }
};

// Looks for the command's executable and script. If one is missing, it sets `Program::problem`.
Program find_program(const SweepSpec& spec);

// Searches as execvp does, for a process that starts in `cwd`.
std::optional<fs::path> find_executable(const std::string& name, const std::string& search_path,
                                        const fs::path& cwd);

}  // namespace sweep
