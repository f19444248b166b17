#include "orchestrator/config/overrides.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/utf8.h"
#include "orchestrator/config/keys.h"
#include "orchestrator/config/yaml.h"

namespace sweep {
namespace {

const Node* group_containing(const Node& parameters, const std::string& path) {
  const auto found = std::ranges::find_if(parameters.children, [&](const Node& each) {
    return each.find("parameters") != nullptr && path.starts_with(each.key + ".") &&
           path != each.key + ".when";
  });
  return found == parameters.children.end() ? nullptr : &*found;
}

// Splits the KEY of --set into one key for each level. Parameter names may contain dots, so a final part
// starts a new level only if it is a known key such as `.max`, or follows the name of an existing parameter.
std::vector<std::string> split_key_path(const Node& root, const std::string& path) {
  const auto first_dot = path.find('.');
  if (first_dot == std::string::npos) return {path};
  const std::string section = path.substr(0, first_dot);
  const std::string rest = path.substr(first_dot + 1);
  const auto last_dot = rest.rfind('.');
  const Node* parameters = root.find("parameters");
  if (const Node* group =
          section == "parameters" && parameters != nullptr ? group_containing(*parameters, rest) : nullptr) {
    std::string inner = rest.substr(group->key.size() + 1);
    if (inner.starts_with("parameters.")) inner.erase(0, inner.find('.') + 1);
    std::vector<std::string> keys = split_key_path(*group, "parameters." + inner);
    keys.insert(keys.begin(), {section, group->key});
    return keys;
  }
  if (section == "parameters" && last_dot != std::string::npos &&
      (parameters == nullptr || parameters->find(rest) == nullptr)) {
    const std::string name = rest.substr(0, last_dot);
    const std::string key = rest.substr(last_dot + 1);
    const bool exists = parameters != nullptr && parameters->find(name) != nullptr;
    if (exists || parameter_keys().is_known(key)) return {section, name, key};
  }
  return {section, rest};
}

// Turns the short forms (`metric: loss`, `units: [32, 64]`, `epochs: 10`) into maps, so that a key can be
// added.
void make_map(Node& node, const std::string& new_key, bool is_parameter) {
  if (node.kind != Node::Kind::kMap) {
    Node short_form = node;
    node = {.kind = Node::Kind::kMap, .where = node.where, .key = node.key, .key_where = node.key_where};
    const bool is_list = short_form.kind == Node::Kind::kList;
    short_form.key = !is_parameter ? (node.key == "metric" ? "name" : "type") : is_list ? "values" : "value";
    if (short_form.kind != Node::Kind::kNull &&
        (is_parameter || node.key == "metric" || node.key == "early_terminate"))
      node.children.push_back(short_form);
  }
  if (is_parameter && (new_key == "value" || new_key == "values")) {
    std::erase_if(node.children,
                  [](const Node& child) { return child.key != "default" && child.key != "when"; });
  }
}

void apply(Node& root, const std::string& assignment, int index, Diagnostics& diagnostics) {
  const Location where{.override_index = index};
  const auto equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0 || !is_valid_utf8(assignment)) {
    diagnostics.fail(where, "expected KEY=VALUE, as in --set parameters.epochs=20");
  }
  const std::string path = assignment.substr(0, equals);
  const std::vector<std::string> keys = split_key_path(root, path);
  const Node* parameters = root.find("parameters");
  if (!sweep_keys().is_known(keys[0]) && parameters != nullptr && parameters->find(path) != nullptr) {
    diagnostics.fail(where, fmt::format("that is a parameter; write --set parameters.{}", assignment));
  }
  if (keys.size() > 1 && keys[0] == "parameters" && parameters != nullptr &&
      parameters->find(keys[1]) == nullptr) {
    std::vector<std::string> names;
    for (const Node& parameter : parameters->children) names.push_back(parameter.key);
    diagnostics.warn(where, fmt::format("this adds {}, which the file does not have{}", in_quotes(keys[1]),
                                        did_you_mean(keys[1], names)));
  }
  Node* node = &root;
  for (std::size_t depth = 0; depth < keys.size(); ++depth) {
    // With several objectives, `metric.goal` is the first one's.
    if (depth == 1 && keys[0] == "metric" && node->kind == Node::Kind::kList && !node->children.empty()) {
      node = &node->children.front();
      node->key = keys[0];
    }
    make_map(*node, keys[depth], depth >= 2 && depth % 2 == 0);
    if (node->find(keys[depth]) == nullptr)
      node->children.push_back({.where = where, .key = keys[depth], .key_where = where});
    node = node->find(keys[depth]);
  }
  *node = parse_yaml(assignment.substr(equals + 1), diagnostics, index);
  node->where = node->key_where = where;
  node->key = keys.back();
}

}  // namespace

void apply_overrides(Node& root, const std::vector<std::string>& overrides, Diagnostics& diagnostics) {
  int index = 0;
  for (const std::string& assignment : overrides) apply(root, assignment, index++, diagnostics);
}

}  // namespace sweep
