#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/parameter.h"

namespace sweep {

// A parameter as the file defines it, with what `zip` and `when` need later. It points into the file's nodes,
// which must outlive it.
struct ParameterDefinition {
  Parameter parameter;
  Location where;
  std::vector<const Node*> conditions;  // the `when` of each enclosing group, then its own
  const Node* compute = nullptr;
  std::vector<std::int64_t> listed;  // each `values` item's index in `choices`
  std::vector<std::pair<Location, std::string>> duplicate_warnings;  // shown unless it is zipped
};

// Reads `parameters` into a flat list. Nested parameters get dotted names.
std::vector<ParameterDefinition> read_parameters(const Node& parameters, bool is_grid,
                                                 Diagnostics& diagnostics);

}  // namespace sweep
