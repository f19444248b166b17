#pragma once

#include "orchestrator/app/code_files.h"

namespace sweep {

// Copies the files into the sweep's folder, unless an identical copy is there, and makes `sweep` run from
// that. Throws EnvironmentError.
void take_snapshot(const CodeFiles& code, const fs::path& sweep_folder, LoadedSweep& sweep);

// Throws EnvironmentError if the sweep was stored with a snapshot that is gone.
void require_snapshot(const SweepSpec& spec);

// The uncommitted changes to the tracked files of the repository around a folder. Nothing if that is not
// known.
std::optional<std::string> uncommitted_diff(const fs::path& folder);

}  // namespace sweep
