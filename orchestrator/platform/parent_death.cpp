#include "orchestrator/platform/parent_death.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

namespace sweep {

bool terminate_with_parent(std::int64_t parent) {
  std::signal(SIGTERM, SIG_DFL);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  return ::getppid() == parent;
}

}  // namespace sweep
