#include "orchestrator/config/config_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/command.h"
#include "orchestrator/config/documents/formats.h"
#include "orchestrator/config/scalars.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxConfigBytes = 1 << 20;

Location location_of_parameter(const Node& root, const Parameter& parameter) {
  const Node* node = &root;
  for (const std::string& key : parameter.path.empty() ? std::vector{parameter.name} : parameter.path)
    node = node->find("parameters")->find(key);
  return node->key_where;
}

void check_values(const Parameter& parameter, const ConfigFile& file, const Location& where,
                  const Diagnostics& diagnostics) {
  constexpr std::int64_t kMaxValues = 10'000;  // a longer list is a range of numbers
  for (std::int64_t i = 0; i < std::clamp<std::int64_t>(parameter.choices.size(), 1, kMaxValues); ++i) {
    const Value value = i == 0 ? parameter.example() : parameter.choices.at(i);
    const std::string problem = file.document->problem_with({parameter.name, value});
    if (!problem.empty()) {
      diagnostics.fail(
          where, fmt::format("{} cannot be set to {} in {}: {}", in_quotes(parameter.name),
                             printable(value.json()), printable(file.path.filename().string()), problem));
    }
  }
}

}  // namespace

std::optional<ConfigFile> read_config_file(const Node& key, const SweepSpec& spec, Diagnostics& diagnostics) {
  const std::string written = read_text(key, diagnostics);
  const fs::path path = (spec.workdir / written).lexically_normal();
  const std::string ending = lowercase(path.extension().string());
  const auto parse = ending == ".yaml" || ending == ".yml" ? parse_yaml_document
                     : ending == ".json"                   ? parse_json_document
                     : ending == ".toml"                   ? parse_toml_document
                                                           : nullptr;
  if (parse == nullptr)
    fail_expecting(key, "a file whose name ends in .yaml, .yml, .json or .toml", diagnostics);
  auto text = try_read_file(spec.frozen(path), kMaxConfigBytes + 1);
  if (!text) {
    diagnostics.cannot_run(key.where, fmt::format("cannot read {}: {}; fix 'config_file', or set 'workdir'",
                                                  printable(path.string()), system_message(errno)));
    return std::nullopt;
  }
  if (text->size() > kMaxConfigBytes) fail_expecting(key, "a file of at most 1 MiB", diagnostics);
  auto document = parse(*text, Diagnostics(fs::proximate(path)));
  return ConfigFile{path, std::move(*text), std::move(document)};
}

void check_against_config_file(const Node& root, const SweepSpec& spec, const Diagnostics& diagnostics) {
  const ConfigFile& file = *spec.config_file;
  const std::vector<std::string>& names = file.document->names();
  for (const Parameter& parameter : spec.space.parameters()) {
    const Location where = location_of_parameter(root, parameter);
    if (std::ranges::find(names, parameter.name) != names.end()) {
      check_values(parameter, file, where, diagnostics);
    } else if (!spec.injects_globals && !is_used_by_sweep_file(spec, parameter.name)) {
      diagnostics.fail(where, fmt::format("{} has no setting {}{}", printable(file.path.filename().string()),
                                          in_quotes(parameter.name),
                                          names.empty() ? "; it is empty, or all one comment"
                                                        : list_near_names(parameter.name, names)));
    }
  }
}

}  // namespace sweep
