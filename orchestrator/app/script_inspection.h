#pragma once

// Reads a user's Python script with Python's own parser. The script is never run.

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/config/sweep_file.h"

namespace sweep {

struct ScriptFinding {
  // python/cleansweep/_inspect/finding.py has the same numbers.
  enum Severity {
    kAdvice = 0,
    kLikelyWaste = 1,  // `check` fails
    kCannotRun = 2,    // and so does `run`
    kInvalid = 3       // and `plan`
  };

  std::string place;  // FILE:LINE:COLUMN, or "FILE, cell N, line N"
  std::string message;
  Severity severity = kAdvice;

  std::string text(const std::string& label) const { return place + ": " + label + ": " + message; }
};

// What reading a sweep's script found.
struct ScriptCheck {
  std::vector<ScriptFinding> findings;
  std::vector<std::string> heavy_imports;  // slow modules that are worth preloading
};

// Looks for mistakes that would waste the sweep, and waits for Python to answer. The result is empty if the
// program is not a Python script or notebook, or if Python is missing or cannot parse it.
ScriptCheck check_script(const LoadedSweep& sweep);

// The parts of a sweep file for a script.
struct ScriptDraft {
  std::string settings;    // the keys that make parameters reach it
  std::string parameters;  // that key, with its value
  std::optional<Objective> objective;
  std::vector<std::string> notes;  // what the user has to look at
  std::string problem;             // why there is no draft; empty if there is one
};
ScriptDraft draft_for_script(const fs::path& script);

}  // namespace sweep
