#pragma once

// Writes parameters in the grammar of Hydra's command line.

#include <string>
#include <string_view>

#include "orchestrator/model/value.h"

namespace sweep {

// Hydra reads the result as the same value, of the same type.
std::string hydra_value(const Value& value);

// Whether a text is already written for Hydra, as "[64,32]", "'a,b'" and "null" are.
bool is_written_for_hydra(std::string_view text);

// Whether a Python script's command line is Hydra's.
bool uses_hydra(std::string_view script);

}  // namespace sweep
