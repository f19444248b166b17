#include "orchestrator/config/ray_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/keys.h"
#include "orchestrator/config/scalars.h"

namespace sweep {
namespace {

Fields read_ray_resources(const Node& resources, const Diagnostics& diagnostics) {
  static const std::map<std::string, std::string> kOwnKeys = {
      {"cpu", "threads"}, {"gpu", "gpus"}, {"memory", "memory"}};
  if (resources.kind != Node::Kind::kMap)
    fail_expecting(resources, "a map from names to amounts, such as {big_disk: 1}", diagnostics);
  Fields amounts;
  for (const Node& entry : resources.children) {
    if (const auto own = kOwnKeys.find(lowercase(entry.key)); own != kOwnKeys.end())
      diagnostics.fail(entry.key_where, fmt::format("ask for that with the top-level key '{}'", own->second));
    const double amount = read_number(entry, diagnostics).real();
    if (!(amount >= 0.0001 && amount <= 1e9) || (amount > 1 && amount != std::floor(amount)))
      fail_expecting(entry, "a whole number above 0, or a share of one from 0.0001 up", diagnostics);
    amounts.push_back({entry.key, amount});
  }
  return amounts;
}

// Ray takes only texts as variables' values.
Fields read_runtime_env(Node environment, const Diagnostics& diagnostics) {
  if (environment.kind != Node::Kind::kMap)
    fail_expecting(environment, "a map, such as {pip: [torch]}", diagnostics);
  // Ray ignores a key that it does not know, since a plugin may. So only a likely misspelling is refused.
  const std::vector<std::string> known = {
      "pip",      "uv",       "conda",  "working_dir", "py_modules", "py_executable",
      "env_vars", "excludes", "config", "container",   "image_uri"};
  for (const Node& entry : environment.children) {
    if (const std::string hint = did_you_mean(entry.key, known);
        !hint.empty() && std::ranges::count(known, entry.key) == 0)
      diagnostics.fail(entry.key_where, fmt::format("unknown key {}{}", in_quotes(entry.key), hint));
  }
  if (Node* variables = environment.find("env_vars")) {
    for (Node& variable : variables->children) variable.quoted = true;
  }
  return environment.value().fields();
}

}  // namespace

RaySettings read_ray(const Node* ray, Diagnostics& diagnostics) {
  RaySettings settings;
  if (ray == nullptr) return settings;
  if (ray->kind != Node::Kind::kMap)
    fail_expecting(*ray, "a map, such as {address: 'ray://head:10001'}", diagnostics);
  for (const Node& entry : ray->children) {
    // An error and not a warning: ignoring `num_gpus` could run a week of trials without one.
    if (!ray_keys().is_known(entry.key) && did_you_mean(entry.key, ray_keys().all()).empty()) {
      diagnostics.fail(
          entry.key_where,
          fmt::format("unknown key {}; 'threads', 'memory' and 'gpus' are top-level keys, and 'ray' has {}",
                      in_quotes(entry.key), join(ray_keys().supported, ", ")));
    }
  }
  check_keys(*ray, ray_keys(), diagnostics);
  if (const Node* node = ray->find_non_null("address")) settings.address = read_text(*node, diagnostics);
  if (const Node* node = ray->find_non_null("resources"))
    settings.resources = read_ray_resources(*node, diagnostics);
  if (const Node* node = ray->find_non_null("runtime_env"))
    settings.runtime_env = read_runtime_env(*node, diagnostics);
  if (const Node* node = ray->find_non_null("folder_limit"))
    settings.folder_limit = read_size(*node, 1 << 20, diagnostics);
  return settings;
}

}  // namespace sweep
