#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "orchestrator/base/file.h"

namespace sweep {

// Makes this process adopt its orphaned descendants, so that none of them can escape by forking twice.
// Returns the descendants that it already has, as after `helper & exec sweep`. Those must not be killed.
std::vector<pid_t> become_subreaper();

// Sets the name that `ps` and `pkill` see.
void set_process_name(const char* name);

// Gives up the controlling terminal. A child that asks for a password then fails, instead of hanging.
void leave_terminal();

// Blocks every signal that can be blocked, and turns SIGCHLD and SIGCONT into something that `poll` can wait
// for.
class ChildExitWatch {
 public:
  ChildExitWatch();

  // Readable once one of them has arrived, until `clear` is called.
  int fd() const { return signals_.get(); }
  // Returns whether SIGCONT had arrived.
  bool clear() const;

 private:
  Descriptor signals_;
};

// A path by which another process of the same user can open what this descriptor refers to.
std::string path_of_descriptor(int fd);

}  // namespace sweep
