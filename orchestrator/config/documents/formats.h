#pragma once

// The formats of `config_file`. The parsers throw LocatedError.

#include <memory>

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/model/config_document.h"

namespace sweep {

inline constexpr std::size_t kMaxConfigSettings = 100'000;
inline constexpr std::size_t kMaxConfigDepth = 32;

std::unique_ptr<ConfigDocument> parse_yaml_document(const std::string& text, const Diagnostics& diagnostics);
std::unique_ptr<ConfigDocument> parse_json_document(const std::string& text, const Diagnostics& diagnostics);
std::unique_ptr<ConfigDocument> parse_toml_document(const std::string& text, const Diagnostics& diagnostics);

inline std::string setting_name(const std::string& parent, const std::string& key) {
  return parent.empty() ? key : parent + "." + key;
}

// Fails if a document has grown past the limits.
inline void check_config_size(std::size_t settings, std::size_t depth, const Location& where,
                              const Diagnostics& diagnostics) {
  if (settings > kMaxConfigSettings || depth > kMaxConfigDepth)
    diagnostics.fail(where,
                     "a 'config_file' may have 100,000 settings, nested 32 deep; move the data out of it");
}

// Whether the value is what a sweep file's .inf, -.inf or .nan becomes.
inline bool is_special_real(const Value& value) {
  const std::string text = value.argument();
  return value.kind() == Value::Kind::kText && (text == "inf" || text == "-inf" || text == "nan");
}

}  // namespace sweep
