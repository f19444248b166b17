#pragma once

#include "orchestrator/search/pruner.h"

namespace sweep {

// `early_terminate: auto`, which docs/search.md describes.
std::unique_ptr<Pruner> make_auto_pruner(const EarlyStopping& settings, const Objective& objective);

}  // namespace sweep
