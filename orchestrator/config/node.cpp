#include "orchestrator/config/node.h"

#include <algorithm>
#include <utility>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

Value plain_scalar(const std::string& text) {
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  // JSON has no infinity or NaN, so pass them as text that Python's float() accepts.
  const std::string lower = lowercase(text);
  if (lower == ".inf" || lower == "+.inf") return "inf";
  if (lower == "-.inf") return "-inf";
  if (lower == ".nan") return "nan";
  return Value::number(text).value_or(text);
}

}  // namespace

const Node* Node::find(std::string_view child_key) const {
  const auto found = std::ranges::find(children, child_key, &Node::key);
  return kind != Kind::kMap || found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view child_key) {
  return const_cast<Node*>(std::as_const(*this).find(child_key));
}

const Node* Node::find_non_null(std::string_view child_key) const {
  const Node* child = find(child_key);
  return child == nullptr || child->kind == Kind::kNull ? nullptr : child;
}

Value Node::value() const {
  if (kind == Kind::kNull) return {};
  if (kind == Kind::kScalar) return quoted ? Value(text) : plain_scalar(text);
  if (kind == Kind::kList) {
    std::vector<Value> items;
    for (const Node& child : children) items.push_back(child.value());
    return items;
  }
  Fields fields;
  for (const Node& child : children) fields.push_back({child.key, child.value()});
  return fields;
}

}  // namespace sweep
