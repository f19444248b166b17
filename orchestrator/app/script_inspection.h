#pragma once

// Reads a user's Python script with Python's own parser. The script is never run.

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/config/sweep_file.h"

namespace sweep {

// What reading a sweep's script found.
struct ScriptCheck {
  std::vector<std::string> warnings;       // each starts with FILE:LINE:COLUMN:
  std::vector<std::string> heavy_imports;  // slow modules that are worth preloading
};

// Looks for mistakes that would waste the sweep, and waits for Python to answer. The result is empty if the
// program is not a Python script, or if Python is missing or cannot parse it.
ScriptCheck check_script(const LoadedSweep& sweep);

// Drafts the part of a sweep file that follows `program`. Returns nothing if Python is missing or cannot
// parse the script.
std::optional<std::string> draft_for_script(const fs::path& script);

}  // namespace sweep
