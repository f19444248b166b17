#pragma once

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/model/events.h"

namespace sweep {

// The file in which an attempt's Python processes note the local files that they load, and how its parameters
// reached them. python/cleansweep/_trial/notes.py writes it.
fs::path hook_notes_path(const fs::path& trial_folder, int attempt);

// Adds the notes to `Exit::code_hashes` and `Exit::deliveries`, and removes the file.
void take_hook_notes(const fs::path& file, const fs::path& workdir, Exit& exit);

// The name of the notebook's cell whose code has this file name, or an empty text.
std::string noted_cell_name(const fs::path& notes, const std::string& file);

// A warning if a Python trial got its `config_file` in no way, and so trained the same model at every point.
std::optional<std::string> unread_config_warning(const LoadedSweep& sweep, const Exit& exit);

// Adds a file to `Exit::code_hashes`, unless it is there.
void add_code_hash(const fs::path& file, const std::string& hash, const fs::path& workdir, Exit& exit);

}  // namespace sweep
