#pragma once

#include <string>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Says why the ranking may mislead, if trials have folds that it ignores or have different numbers of them.
// Else empty.
std::string fold_warning(const SweepReader& reader);

}  // namespace sweep
