#pragma once

// The files that trials wrote, such as checkpoints. Logs are not among them. No function here follows a link.

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

struct TrialFolders {
  std::int64_t trial = 0;
  std::vector<fs::path> folders;  // its own, then those that `sweep redo` moved its files to
};

TrialFolders folders_of(const SweepReader& reader, std::int64_t trial);

// The disk space that removing its files would free. Nothing if it has none.
std::optional<std::int64_t> size_of_files(const TrialFolders& trial);

// These remove all that they can, and return a message if something is left.
std::optional<std::string> remove_files(const TrialFolders& trial);
std::optional<std::string> remove_tree(const fs::path& path);

// Returns false if there were none to move. Throws if the trial's folder cannot be emptied.
bool move_files(const fs::path& trial_folder, const fs::path& destination);

}  // namespace sweep
