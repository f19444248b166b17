#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/parameter.h"

namespace sweep {

// A parameter, with what is needed to tie it to others. It points into the file's nodes.
struct ParameterDefinition {
  Parameter parameter;
  Location where;
  std::vector<const Node*> conditions;  // the `when` of the groups around it, and its own
  std::vector<std::int64_t> listed;     // the choice that each item of its list is
  std::vector<std::pair<Location, std::string>> duplicate_warnings;  // warnings, unless it is zipped
};

// Nested parameters come out flat.
std::vector<ParameterDefinition> read_parameters(const Node& parameters, bool is_grid, Diagnostics& diagnostics);

}  // namespace sweep
