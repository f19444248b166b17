#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/model/value.h"

namespace sweep {

// A YAML document, with aliases and merges resolved and every part's place in the file.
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

  // An empty value means the default, so that `--set timeout=` lifts a limit.
  const Node* given(std::string_view child_key) const;

  // Typed by YAML 1.2's rules.
  Value value() const;
};

}  // namespace sweep
