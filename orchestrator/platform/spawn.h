#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <vector>

#include "orchestrator/base/environment.h"

namespace sweep {

// As an `executable`, this runs the very program that is running now, even if an upgrade has replaced its
// file.
inline constexpr const char* kThisProgram = "/proc/self/exe";

// The same, as a path that another process can open.
std::string this_program_for_others();

struct SpawnRequest {
  std::string executable;              // a path; PATH is not searched
  std::vector<std::string> arguments;  // starting with argv[0]
  Variables variables;                 // added to our own environment
  std::string cwd;
  std::array<int, 3> standard_streams = {0, 1, 2};
  bool own_process_group = true;
  bool dies_with_parent = true;
  bool ignores_hangup = false;
  bool resets_signals =
      true;  // a caller that neither handles nor ignores any signal can save 64 system calls
  std::vector<std::string> hidden_variables;  // removed from our own environment
  bool passes_inherited_descriptors = false;  // those that we were started with
};

struct Spawned {
  pid_t pid = -1;
  int error = 0;  // an errno. If it is set, there is no child to wait for
  bool chdir_failed = false;
};

// The child gets default signal handling, an empty signal mask, and no descriptor but the three given.
// The caller must wait for it.
Spawned spawn(const SpawnRequest& request);

}  // namespace sweep
