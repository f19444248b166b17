#pragma once

#include "orchestrator/app/claim.h"

namespace sweep {

// A killed orchestrator may have logged epochs that it had not yet committed. If the trial saved a
// checkpoint after them it will not report them again, so they are read back from the log.
void recover_lost_epochs(Database& database, const SweepSpec& spec, Claim& claim);

}  // namespace sweep
