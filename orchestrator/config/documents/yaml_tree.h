#pragma once

#include <deque>
#include <string>
#include <vector>

#include "orchestrator/config/diagnostics.h"

namespace sweep {

// A YAML document as it is written, with its tags, quotes and aliases. The user's own library decides what
// they mean, so unlike `Node` it interprets nothing.
class YamlTree {
 public:
  struct Item {
    enum class Kind { kNull, kScalar, kList, kMap };

    Kind kind = Kind::kNull;
    Location where;
    std::string tag;  // "?" if there is none, and "!" for a quoted scalar
    std::string text;
    std::size_t anchor = 0;
    const Item* target = nullptr;       // set for an alias
    std::vector<const Item*> children;  // of a map: each key, then its value

    const Item& resolved() const { return target != nullptr ? *target : *this; }
  };

  // Throws LocatedError.
  YamlTree(const std::string& text, const Diagnostics& diagnostics);
  YamlTree(const YamlTree&) = delete;

  const Item& root() const { return items_.front(); }

 private:
  std::deque<Item> items_;
};

}  // namespace sweep
