#include <toml++/toml.h>

#include <algorithm>
#include <map>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/documents/formats.h"

namespace sweep {
namespace {

bool holds_null(const Value& value) {
  return value.is_null() || std::ranges::any_of(value.items(), holds_null) ||
         std::ranges::any_of(value.fields(), holds_null, &Field::value);
}

std::string toml_value(const Value& value) {
  std::vector<std::string> parts;
  for (const Value& item : value.items()) parts.push_back(toml_value(item));
  for (const auto& [name, member] : value.fields())
    parts.push_back(json_quote(name) + " = " + toml_value(member));
  if (value.kind() == Value::Kind::kList) return "[" + join(parts, ", ") + "]";
  if (value.kind() == Value::Kind::kMap) return "{" + join(parts, ", ") + "}";
  return is_special_real(value) ? value.argument() : value.json();
}

// Values are replaced within the text, because toml++ would write the keys in another order.
class TomlDocument : public ConfigDocument {
 public:
  TomlDocument(std::string_view text, const Diagnostics& diagnostics)
      : text_(text.substr(text.starts_with("\uFEFF") ? 3 : 0)) {
    for (std::size_t end = 0; (end = text_.find('\n', end)) != std::string::npos;)
      line_starts_.push_back(++end);
    try {
      add_settings(toml::parse(text_), "", 0, diagnostics);
    } catch (const toml::parse_error& error) {
      diagnostics.fail(location_of(error.source()),
                       "this is not valid TOML: " + printable(error.description()));
    }
  }

  const std::vector<std::string>& names() const override { return names_; }

  std::string problem_with(const Field& setting) const override {
    if (holds_null(setting.value)) return "TOML has no null";
    return spans_.contains(setting.name) ? "" : "it is a table; name the settings in it instead";
  }

  std::string text_with(const Fields& settings) const override {
    std::map<Span, std::string> replacements;
    for (const auto& [name, value] : settings) {
      if (const auto span = spans_.find(name); span != spans_.end())
        replacements[span->second] = toml_value(value);
    }
    std::string text;
    std::size_t done = 0;
    for (const auto& [span, value] : replacements) {
      if (span.first < done) continue;  // it lies within one that was replaced
      text.append(text_, done, span.first - done).append(value);
      done = span.second;
    }
    return text.append(text_, done);
  }

 private:
  using Span = std::pair<std::size_t, std::size_t>;

  static Location location_of(const toml::source_region& region) {
    return {static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
  }

  // Columns count characters.
  std::size_t offset_of(const toml::source_position& position) const {
    std::size_t offset = line_starts_.at(position.line - 1);
    for (auto column = position.column; column > 1 && offset < text_.size(); --column) {
      ++offset;
      while (offset < text_.size() && (text_[offset] & 0xC0) == 0x80) ++offset;
    }
    return offset;
  }

  static bool has_header(const toml::node& node) {
    if (node.is_array_of_tables()) return has_header(node.as_array()->front());
    return node.is_table() && !node.as_table()->is_inline();
  }

  void add_settings(const toml::node& node, const std::string& name, std::size_t depth,
                    const Diagnostics& diagnostics) {
    check_config_size(names_.size(), depth, location_of(node.source()), diagnostics);
    if (depth > 0) names_.push_back(name);
    if (!has_header(node)) spans_[name] = {offset_of(node.source().begin), offset_of(node.source().end)};
    if (const toml::table* table = node.as_table()) {
      for (const auto& [key, member] : *table)
        add_settings(member, setting_name(name, std::string(key.str())), depth + 1, diagnostics);
    } else if (const toml::array* array = node.as_array()) {
      for (std::size_t i = 0; i < array->size(); ++i)
        add_settings((*array)[i], setting_name(name, std::to_string(i)), depth + 1, diagnostics);
    }
  }

  std::string text_;
  std::vector<std::size_t> line_starts_ = {0};
  std::vector<std::string> names_;
  std::map<std::string, Span> spans_;
};

}  // namespace

std::unique_ptr<ConfigDocument> parse_toml_document(const std::string& text, const Diagnostics& diagnostics) {
  return std::make_unique<TomlDocument>(text, diagnostics);
}

}  // namespace sweep
