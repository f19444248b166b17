#pragma once

#include "orchestrator/analysis/finding.h"
#include "orchestrator/model/timeline.h"

namespace sweep {

// A saved log has times but no readings, so its findings name likely causes and prove none.
Diagnosis diagnose_log(const Timeline& log, const std::optional<Timeline>& baseline);

}  // namespace sweep
