#include "orchestrator/ingest/tagged_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/json.h"

namespace sweep {
namespace {

constexpr std::string_view kTag = "@sweep";
constexpr double kMaxEpoch = 1e9;

// Scripts print NaN, .98 and Python's single quotes, none of which is JSON. Quoting every bare word makes it
// JSON, and the numbers are then parsed from those strings. Stops at the object's closing brace.
std::string as_strict_json(std::string_view text) {
  std::string json;
  int depth = 0;
  for (std::size_t i = 0; i < text.size();) {
    const char c = text[i];
    if (c == '"' || c == '\'') {
      json += '"';
      for (++i; i < text.size() && text[i] != c; ++i) {
        const bool is_escape = text[i] == '\\' && i + 1 < text.size();
        if (is_escape) ++i;
        if (text[i] == '"' || (is_escape && text[i] != '\'')) json += '\\';
        json += text[i];
      }
      json += '"';
      ++i;
    } else if (const auto end = std::min(text.find_first_of("{}[]:, \t\r\n\"'", i), text.size()); end > i) {
      // NumPy and PyTorch print np.float32(0.5) and tensor(0.5, device='cpu').
      const std::string_view word = text.substr(i, end - i);
      const auto open = word.find('(');
      json += json_quote(open == std::string_view::npos ? word
                                                        : word.substr(open + 1, word.find(')') - open - 1));
      i = open == std::string_view::npos ? end : std::min(text.find(')', i), text.size() - 1) + 1;
    } else {
      json += text[i++];
      if (c == '{') ++depth;
      if (c == '}' && --depth == 0) break;
    }
  }
  return json;
}

// Returns false if the number is wrong for its name.
bool add_number(std::string_view name, double number, ParsedLine& parsed) {
  if (name == "epoch" || name == "seconds") {
    if (!(number >= 0 && number <= kMaxEpoch)) return false;
    (name == "epoch" ? parsed.epoch : parsed.seconds) = number;
    return true;
  }
  if (name == "step") {
    parsed.has_step = true;
    parsed.step = as_step(number);
  }
  parsed.metrics.push_back({std::string(name), number});
  return true;
}

// A quicker way to the same result, for the usual line: {"name": 0.5, ...} with plain names and numbers.
std::optional<ParsedLine> read_flat_object(std::string_view text) {
  const auto take_while = [&](auto is_wanted) {
    const std::string_view taken(text.begin(), std::ranges::find_if_not(text, is_wanted));
    text.remove_prefix(taken.size());
    return taken;
  };
  const auto skip = [&](char wanted) {
    take_while([](char c) { return c == ' '; });
    if (!text.starts_with(wanted)) return false;
    text.remove_prefix(1);
    return true;
  };
  if (!skip('{')) return std::nullopt;
  ParsedLine parsed;
  parsed.metrics.reserve(4);
  do {
    if (!skip('"')) return std::nullopt;
    const std::string_view name =
        take_while([](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
    if (!skip('"') || !skip(':')) return std::nullopt;
    take_while([](char c) { return c == ' '; });
    const auto number = parse_real(
        take_while([](char c) { return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == 'e'; }));
    if (!number || !add_number(name, *number, parsed)) return std::nullopt;
  } while (skip(','));
  return skip('}') ? std::optional(std::move(parsed)) : std::nullopt;
}

std::optional<double> to_number(const Value& value) {
  if (value.kind() != Value::Kind::kText) return std::nullopt;
  const std::string text = lowercase(value.argument());
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  return parse_real(text);
}

void add_metric(const std::string& name, const Value& value, TaggedLine& line) {
  if (const auto number = to_number(value)) {
    line.parsed.metrics.push_back({name, *number});
  } else if (value.kind() == Value::Kind::kText) {
    line.non_numeric_fields.push_back({name, value});
  } else {
    for (const Field& inner : value.fields()) add_metric(name + "." + inner.name, inner.value, line);
  }
}

}  // namespace

std::optional<Value> parse_printed_object(std::string_view text) {
  return parse_json(as_strict_json(text));
}

TaggedLine read_metric_fields(const Fields& fields) {
  TaggedLine line;
  for (const auto& [name, value] : fields) {
    const auto number = to_number(value);
    if (number && add_number(name, *number, line.parsed)) continue;
    if (name != "epoch" && name != "seconds") {
      line.parsed.has_step |= name == "step";
      add_metric(name, value, line);
    } else if (value.argument() != "null" && value.argument() != "None") {
      line.problem = fmt::format("'{}' must be a number from 0 to 10^9", name);
    }
  }
  return line;
}

TaggedLine read_metric_object(std::string_view text) {
  if (auto flat = read_flat_object(text)) return {std::move(*flat)};
  const auto object = parse_printed_object(text);
  return object ? read_metric_fields(object->fields()) : TaggedLine{.problem = "it is not a JSON object"};
}

std::optional<TaggedLine> read_tagged_line(std::string_view line) {
  const bool starts_with_tag = line.starts_with("@sweep ");
  for (auto tag = line.find(kTag); tag != std::string_view::npos; tag = line.find(kTag)) {
    line.remove_prefix(tag + kTag.size());
    const auto start = line.find_first_not_of(" \t");
    if (start != std::string_view::npos && line[start] == '{') return read_metric_object(line.substr(start));
  }
  return starts_with_tag ? std::optional(TaggedLine{.problem = "it is not a JSON object"}) : std::nullopt;
}

}  // namespace sweep
