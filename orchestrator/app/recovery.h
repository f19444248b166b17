#pragma once

#include "orchestrator/app/claim.h"

namespace sweep {

// When `sweep` is killed, a trial's log may hold epochs that were not yet committed. A trial that resumes
// from a later checkpoint will not report them again, so they are read back from the log.
void recover_lost_epochs(Database& database, const SweepSpec& spec, Claim& claim);

}  // namespace sweep
