#pragma once

#include "orchestrator/analysis/finding.h"
#include "orchestrator/model/timeline.h"

namespace sweep {

// Diagnoses a saved log. `baseline` is the log of a healthy run. A log has times but no sensor readings, so
// the findings can only suggest likely causes.
Diagnosis diagnose_log(const Timeline& log, const std::optional<Timeline>& baseline);

}  // namespace sweep
