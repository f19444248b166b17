#pragma once

#include <memory>
#include <vector>

#include "orchestrator/cli/command.h"

// The list of commands. The parser, the help, the man page and shell completion are all generated from it.
namespace sweep {

inline constexpr const char* kPurpose =
    "Runs each trial of a hyperparameter sweep in a fresh process, and keeps every epoch in SQLite.";
inline constexpr const char* kExitStatuses = R"(0 done; 1 a trial failed; 2 a wrong call, file or query;
3 the disk, a lock, the database or the cluster; 70 a bug in cleansweep;
128 + the signal when interrupted.)";

// In the order of the help.
std::vector<std::unique_ptr<Command>> all_commands();

// The options that every command takes, and with `prints_data` also --format. They point into `common`.
std::vector<Option> common_options(CommonOptions& common, bool prints_data);

std::string_view version();

}  // namespace sweep
