#pragma once

#include "orchestrator/config/node.h"

namespace sweep {

inline constexpr std::size_t kMaxSqlConditions = 20;  // under one key

// Fails on a condition that is valid SQL, but cannot mean what its author thinks. `reads_text` says that it
// names a parameter whose values are texts.
void check_sql_condition(const Node& entry, const Diagnostics& diagnostics, bool reads_text = false);

}  // namespace sweep
