#pragma once

#include "orchestrator/base/file.h"

namespace sweep {

// Whether the folder, or its nearest parent that exists, is on a file system that several hosts may share.
bool is_on_network_file_system(const fs::path& folder);

// A TCP port that is free now. It is not reserved, but the kernel picks at random among thousands.
// Throws EnvironmentError.
int find_free_port();

}  // namespace sweep
