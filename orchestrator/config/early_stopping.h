#pragma once

#include <optional>

#include "orchestrator/config/node.h"
#include "orchestrator/model/search_settings.h"

namespace sweep {

// Reads `early_terminate`. Warns and returns nullopt if the settings could never stop a trial.
std::optional<EarlyStopping> read_early_stopping(const Node& node, Diagnostics& diagnostics);

}  // namespace sweep
