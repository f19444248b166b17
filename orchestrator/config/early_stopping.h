#pragma once

#include <optional>

#include "orchestrator/config/node.h"
#include "orchestrator/model/search_settings.h"

namespace sweep {

// `early_terminate`. Nothing, after a warning, for settings that could stop no trial.
std::optional<EarlyStopping> read_early_stopping(const Node& node, Diagnostics& diagnostics);

}  // namespace sweep
