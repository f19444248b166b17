#pragma once

// Reads a user's Python script with Python's own parser. The script is never run.

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/config/sweep_file.h"

namespace sweep {

struct ScriptCheck {
  std::vector<std::string> warnings;
  std::vector<std::string> heavy_imports;  // worth preloading
};

// Empty for a program that is no Python script, or that Python cannot parse.
ScriptCheck check_script(const LoadedSweep& sweep);

// The keys of a sweep file that follow `program`. Nothing when Python is missing or cannot parse the script.
std::optional<std::string> draft_for_script(const fs::path& script);

}  // namespace sweep
