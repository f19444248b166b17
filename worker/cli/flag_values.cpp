#include "worker/cli/flag_values.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "worker/base/error.h"
#include "worker/base/text.h"

namespace worker {
namespace {

template <typename T>
std::optional<T> parse(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::optional<std::size_t> layer_of_flag(std::string_view name) {
  constexpr std::string_view kStem = "units";
  if (!name.starts_with(kStem)) return std::nullopt;
  name.remove_prefix(kStem.size());
  return name.starts_with('0') || name.starts_with('+') ? std::nullopt : parse<std::size_t>(name);
}

std::optional<std::uint64_t> parse_whole_number(std::string_view text) {
  if (const auto exact = parse<std::uint64_t>(text)) return exact;
  const auto value = parse<double>(text);
  if (!value || *value != std::floor(*value) || *value < 0 || *value > 0x1p53) return std::nullopt;
  return static_cast<std::uint64_t>(*value);
}

void FlagValues::set(const std::string& name, const std::string& value) {
  const std::string& first = values_.try_emplace(name, value).first->second;
  if (first != value) {
    throw InputError("--{} is given twice, as {} and {}. Keep one", name, in_quotes(first), in_quotes(value));
  }
}

std::vector<std::string> FlagValues::names() const {
  std::vector<std::string> names;
  names.reserve(values_.size());
  for (const auto& [name, value] : values_) names.push_back(name);
  return names;
}

std::optional<std::string> FlagValues::text(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end() || found->second == "None") return std::nullopt;
  return found->second;
}

std::optional<bool> FlagValues::boolean(const std::string& name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const std::string word = fold_case(*given);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw_invalid(name, "True or False");
}

std::optional<std::uint64_t> FlagValues::whole_number(const std::string& name, std::uint64_t min,
                                                      std::uint64_t max) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto value = parse_whole_number(*given);
  if (!value || *value < min || *value > max) {
    throw_invalid(name, fmt::format("a whole number from {} to {}", min, max));
  }
  return value;
}

std::optional<double> FlagValues::number(const std::string& name, bool (*accepts)(double),
                                         std::string_view expected) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto value = parse<double>(*given);
  if (!value || !std::isfinite(*value) || !accepts(*value)) throw_invalid(name, expected);
  return value;
}

std::vector<std::string> FlagValues::list(const std::string& name) const {
  std::string given = text(name).value_or("");
  if ((given.starts_with('[') && given.ends_with(']')) || (given.starts_with('(') && given.ends_with(')'))) {
    given = given.substr(1, given.size() - 2);
  }
  std::vector<std::string> items(1);
  char open_quote = 0;
  for (const char letter : given) {
    if (open_quote != 0 && letter == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && items.back().empty() && (letter == '\'' || letter == '"')) {
      open_quote = letter;
    } else if (open_quote == 0 && letter == ',') {
      items.emplace_back();
    } else if (letter != ' ' || !items.back().empty()) {
      items.back() += letter;
    }
  }
  if (open_quote != 0) throw_invalid(name, "a list with its quotes closed");
  if (items.back().empty()) items.pop_back();
  for (std::string& item : items) item = normalise_text(item);
  return items;
}

void FlagValues::throw_invalid(const std::string& name, std::string_view expected) const {
  throw InputError("--{} must be {}, not {}", name, expected, in_quotes(values_.at(name)));
}

std::size_t FlagValues::choice_index(const std::string& name, std::span<const std::string_view> names) const {
  const std::string& given = values_.at(name);
  const auto found = std::ranges::find(names, fold_case(given));
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  const std::vector<std::string> known(names.begin(), names.end());
  if (const auto guess = closest_match(given, known)) {
    throw InputError("--{}: {} is not known. Did you mean {}?", name, in_quotes(given), *guess);
  }
  throw_invalid(name, "one of " + quoted_list(known));
}

}  // namespace worker
