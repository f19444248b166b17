#pragma once

// Where a sweep's files are. These functions only build paths, and touch no file.

#include <cstdint>
#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

// <database>.d/<sweep>. A name that is not valid for a folder is changed into a distinct one that is.
fs::path sweep_folder(const fs::path& database, const std::string& sweep);

// Holds the sweep's copy of the Python files that are built into `sweep`.
fs::path python_folder(const fs::path& sweep_folder);

// Holds a folder for each snapshot of its code.
fs::path snapshots_folder(const fs::path& sweep_folder);

fs::path trial_folder(const fs::path& sweep_folder, std::int64_t trial);
fs::path log_path(const fs::path& trial_folder, int attempt);

// Whether a file in a trial's folder is one of its logs, or what `sweep` keeps beside them.
bool is_log_file(const fs::path& name);

// Where `sweep redo` moves the files that a trial had after this attempt.
fs::path discarded_files_folder(const fs::path& sweep_folder, std::int64_t trial, std::int64_t attempt);

}  // namespace sweep
