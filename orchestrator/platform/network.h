#pragma once

#include <sys/types.h>

#include "orchestrator/base/file.h"

namespace sweep {

// Whether the folder, or its nearest parent that exists, is on a file system that several hosts may share.
bool is_on_network_file_system(const fs::path& folder);

// A TCP port that is free now. It is not reserved, but the kernel picks at random among thousands.
// Throws EnvironmentError.
int find_free_port();

// One end of a TCP connection over IPv4, in the host's byte order.
struct Endpoint {
  std::uint32_t address = 0;
  std::uint16_t port = 0;
};

// The user who made this machine's socket at `own`, which is connected to `peer`, or listens if `peer` is all
// zeros. Nothing if no process has such a socket open, or if the kernel does not say.
std::optional<uid_t> owner_of_socket(Endpoint own, Endpoint peer);

}  // namespace sweep
