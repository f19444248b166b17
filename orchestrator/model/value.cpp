#include "orchestrator/model/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"

namespace sweep {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::string_view unsigned_part(std::string_view number) {
  return number.starts_with('+') || number.starts_with('-') ? number.substr(1) : number;
}

// Parses hexadecimal and octal integers: "0x1F" and "0o17".
std::optional<std::int64_t> parse_prefixed(std::string_view text) {
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0o") ? 8 : 0;
  if (base == 0 || text.substr(2).starts_with('-')) return std::nullopt;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string python_float(double number) {
  std::string text = fmt::format("{}", number);
  if (unsigned_part(text).find_first_not_of(kDigits) == std::string_view::npos) text += ".0";
  return text;
}

template <typename Range, typename Write>
std::vector<std::string> to_strings(const Range& range, Write write) {
  std::vector<std::string> parts;
  parts.reserve(range.size());
  for (const auto& element : range) parts.push_back(write(element));
  return parts;
}

}  // namespace

Value::Value() = default;
Value::Value(int number) : Value(std::int64_t{number}) {}
Value::Value(std::string_view text) : Value(std::string(text)) {}
Value::Value(const char* text) : Value(std::string(text)) {}
Value::Value(bool boolean) : kind_(Kind::kBoolean), real_(boolean ? 1 : 0) {}
Value::Value(std::int64_t number)
    : kind_(Kind::kInteger), real_(static_cast<double>(number)), text_(std::to_string(number)) {}
Value::Value(double number) : kind_(Kind::kReal), real_(number) {}
Value::Value(std::string text) : kind_(Kind::kText), text_(std::move(text)) {}
Value::Value(std::vector<Value> items) : kind_(Kind::kList), items_(std::move(items)) {}
Value::Value(const std::vector<std::string>& texts)
    : kind_(Kind::kList), items_(texts.begin(), texts.end()) {}
Value::Value(Fields fields) : kind_(Kind::kMap), fields_(std::move(fields)) {}

std::optional<Value> Value::number(std::string_view spelling) {
  Value value;
  if (const auto prefixed = parse_prefixed(spelling)) {
    value = Value(*prefixed);
  } else {
    const std::string_view digits = unsigned_part(spelling);
    const bool padded =
        digits.size() > 1 && digits[0] == '0' && kDigits.find(digits[1]) != std::string_view::npos;
    const auto real = parse_real(spelling);
    if (padded || !real || !std::isfinite(*real)) return std::nullopt;
    value.kind_ = digits.find_first_not_of(kDigits) == std::string_view::npos ? Kind::kInteger : Kind::kReal;
    value.real_ = *real;
  }
  value.text_ = spelling;
  return value;
}

std::optional<std::int64_t> Value::integer() const {
  if (kind_ == Kind::kInteger) return parse_integer(canonical_number());
  if (kind_ == Kind::kReal && real_ == std::floor(real_) && std::abs(real_) < 0x1p63)
    return static_cast<std::int64_t>(real_);
  return std::nullopt;
}

// Integers stay digits, since a double would round a 64-bit seed.
std::string Value::canonical_number() const {
  if (kind_ == Kind::kReal) return python_float(real_);
  if (const auto prefixed = parse_prefixed(text_)) return std::to_string(*prefixed);
  return real_ < 0 ? text_ : std::string(unsigned_part(text_));
}

std::string Value::argument() const {
  return kind_ == Kind::kText || !text_.empty() ? text_ : python();
}

std::string Value::python() const {
  switch (kind_) {
    case Kind::kNull:
      return "None";
    case Kind::kBoolean:
      return real_ != 0 ? "True" : "False";
    case Kind::kText:
      return python_quote(text_);
    case Kind::kList:
      return "[" + join(to_strings(items_, [](const Value& item) { return item.python(); }), ", ") + "]";
    case Kind::kMap:
      return "{" +
             join(to_strings(fields_,
                             [](const Field& f) { return python_quote(f.name) + ": " + f.value.python(); }),
                  ", ") +
             "}";
    default:
      return canonical_number();
  }
}

std::string Value::json() const {
  switch (kind_) {
    case Kind::kNull:
      return "null";
    case Kind::kBoolean:
      return real_ != 0 ? "true" : "false";
    case Kind::kText:
      return json_quote(text_);
    case Kind::kList:
      return "[" + join(to_strings(items_, [](const Value& item) { return item.json(); }), ", ") + "]";
    case Kind::kMap:
      return "{" +
             join(to_strings(fields_,
                             [](const Field& f) { return json_quote(f.name) + ": " + f.value.json(); }),
                  ", ") +
             "}";
    default:
      return std::isfinite(real_) ? canonical_number() : "null";
  }
}

// Trial seeds are hashed from this text, so its format must not change.
std::string Value::identity() const {
  if (kind_ == Kind::kReal && real_ == std::floor(real_))
    return real_ == 0 ? "0" : fmt::format("{:.0f}", real_);
  if (kind_ == Kind::kList)
    return "[" + join(to_strings(items_, [](const Value& item) { return item.identity(); }), ",") + "]";
  if (kind_ != Kind::kMap) return json();
  auto entries =
      to_strings(fields_, [](const Field& f) { return json_quote(f.name) + ":" + f.value.identity(); });
  std::ranges::sort(entries);
  return "{" + join(entries, ",") + "}";
}

const Value* find_field(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &found->value;
}

const Value* find_path(const Fields& fields, std::string_view path) {
  if (const Value* found = find_field(fields, path)) return found;
  for (const auto& [name, value] : fields) {
    if (!path.starts_with(name) || !path.substr(name.size()).starts_with('.')) continue;
    if (const Value* found = find_path(value.fields(), path.substr(name.size() + 1))) return found;
  }
  return nullptr;
}

const Value& field(const Fields& fields, std::string_view name) {
  static const Value kNull;
  const Value* found = find_field(fields, name);
  return found == nullptr ? kNull : *found;
}

}  // namespace sweep
