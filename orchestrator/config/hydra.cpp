#include "orchestrator/config/hydra.h"

#include <re2/re2.h>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

// A backslash is special only before a quote, which includes the closing one.
std::string hydra_quoted(std::string_view text) {
  std::string quoted = "'";
  std::size_t backslashes = 0;
  for (const char c : text) {
    if (c == '\'') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + "'";
}

bool needs_no_quotes(const std::string& text) {
  static const RE2 kPlain(R"([A-Za-z_/][\w./-]*|-inf)");
  // "inf" and "nan" stay bare, since that is what a sweep file's .inf and .nan become.
  const std::string lower = lowercase(text);
  return RE2::FullMatch(text, kPlain) && lower != "null" && lower != "true" && lower != "false" &&
         (text == lower || (lower != "inf" && lower != "nan"));
}

}  // namespace

std::string hydra_value(const Value& value) {
  if (value.kind() == Value::Kind::kText)
    return needs_no_quotes(value.argument()) ? value.argument() : hydra_quoted(value.argument());
  std::vector<std::string> parts;
  for (const Value& item : value.items()) parts.push_back(hydra_value(item));
  for (const auto& [name, member] : value.fields()) parts.push_back(name + ":" + hydra_value(member));
  if (value.kind() == Value::Kind::kList) return "[" + join(parts, ",") + "]";
  if (value.kind() == Value::Kind::kMap) return "{" + join(parts, ",") + "}";
  const bool is_decimal = value.argument().find_first_of("xo") == std::string::npos;
  return value.is_null() || !is_decimal ? value.json() : value.argument();
}

bool is_written_for_hydra(std::string_view text) {
  static const RE2 kWritten(R"((?s)\[.*\]|\{.*\}|'.*'|".*"|(?i:null|true|false)|.*\\[ ,=:()].*)");
  return RE2::FullMatch({text.data(), text.size()}, kWritten);
}

bool uses_hydra(std::string_view script) {
  static const RE2 kMain(R"((?m)^\s*(?:@|[\w.]+ *= *)?hydra\.main *\(|^from hydra import .*\bmain\b)",
                         RE2::Latin1);
  return RE2::PartialMatch({script.data(), script.size()}, kMain);
}

}  // namespace sweep
