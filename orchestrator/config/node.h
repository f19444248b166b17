#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/model/value.h"

namespace sweep {

// One node of a parsed YAML document, with its location. Aliases and merges are already resolved.
struct Node {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  Location where;
  std::string text;
  bool quoted = false;
  std::vector<Node> children;

  // Set on the children of a map.
  std::string key;
  Location key_where;

  const Node* find(std::string_view child_key) const;
  Node* find(std::string_view child_key);

  // Like `find`, but treats an empty value as missing, so that `--set timeout=` restores the default.
  const Node* find_non_null(std::string_view child_key) const;

  // Converts the node and its children. Unquoted scalars get their types by YAML 1.2's rules.
  Value value() const;
};

}  // namespace sweep
