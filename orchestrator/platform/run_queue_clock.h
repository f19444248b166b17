#pragma once

#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"

namespace sweep {

// The total time for which this process's main thread was ready to run, but had to wait for a CPU.
class RunQueueClock {
 public:
  RunQueueClock();

  // Always 0 on a kernel that does not keep this figure.
  Seconds read() const;

 private:
  Descriptor file_;
};

}  // namespace sweep
