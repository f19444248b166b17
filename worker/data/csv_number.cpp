#include "worker/data/csv_number.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "worker/base/text.h"

namespace worker {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kMaxUnitBytes = 12;
constexpr std::array<std::string_view, 8> kCurrencies{"$", "€", "£", "¥", "₹", "₩", "R$", "US$"};
constexpr std::array<std::string_view, 10> kMissingMarkers{"na",   "n/a", "n.a.", "nan", "null",
                                                           "<na>", "?",   "-",    ".",   "\\n"};

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  if (text.starts_with(' ')) text.remove_prefix(1);
  return true;
}

std::optional<double> read_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

// Parses an unsigned number. Any thousands separators must group it as 1,234,567 or the Indian 12,34,567.
std::optional<double> read_grouped(std::string_view text, char decimal_mark, char thousands_mark) {
  std::string plain;
  std::size_t group = 0;
  char used_mark = 0;
  std::size_t i = 0;
  for (; i < text.size() && text[i] != decimal_mark && text[i] != 'e' && text[i] != 'E'; ++i) {
    if (is_digit(text[i])) {
      plain += text[i];
      ++group;
      continue;
    }
    const bool is_mark = text[i] == thousands_mark || text[i] == ' ' || text[i] == '\'';
    const bool in_place = used_mark == 0
                              ? group >= 1 && group <= 3 && text[0] != '0'
                              : text[i] == used_mark && (group == 3 || (group == 2 && used_mark == ','));
    if (!is_mark || !in_place) return std::nullopt;
    used_mark = text[i];
    group = 0;
  }
  if (used_mark != 0 && (group != 3 || text.find_first_of("eE") != std::string_view::npos))
    return std::nullopt;
  for (; i < text.size(); ++i) {
    if (text[i] == thousands_mark) return std::nullopt;
    plain += text[i] == decimal_mark ? '.' : text[i];
  }
  return read_plain(plain);
}

// Removes the unit from the end of `text`, which must start with a number, and returns the unit.
std::string_view take_unit(std::string_view& text) {
  // A digit belongs to a unit only after a space and a letter, as in "70 m2".
  std::size_t start = text.find_last_of(kDigits) + 1;
  if (const std::size_t space = text.rfind(' '); space < start && !is_digit(text[space + 1])) start = space;
  if (start < text.size() && (text[start] == '.' || text[start] == '-') && start + 1 == text.size())
    return {};
  std::string_view unit = text.substr(start);
  if (unit.size() > kMaxUnitBytes || unit.find_first_of("+<>") != std::string_view::npos) return {};
  text.remove_suffix(unit.size());
  take_prefix(unit, " ");
  return unit;
}

}  // namespace

ParsedNumber read_number(std::string_view cell) {
  ParsedNumber number;
  int minus_signs = 0;
  if (cell.size() > 2 && cell.front() == '(' && cell.back() == ')') {
    cell = cell.substr(1, cell.size() - 2);
    ++minus_signs;
  }
  const auto take_sign = [&] {
    if (!take_prefix(cell, "+") && (take_prefix(cell, "-") || take_prefix(cell, "–"))) ++minus_signs;
  };
  take_sign();
  for (const std::string_view currency : kCurrencies) {
    if (number.unit.empty() && take_prefix(cell, currency)) {
      number.unit = currency;
      take_sign();
    }
  }
  if (cell.find_first_of(kDigits) > (cell.starts_with('.') || cell.starts_with(',') ? 1U : 0U)) return {};
  number.unit += take_unit(cell);
  if (cell.ends_with('-')) {
    cell.remove_suffix(1);
    ++minus_signs;
  }
  if (minus_signs > 1) return {};

  number.with_point = read_grouped(cell, '.', ',');
  number.with_comma = read_grouped(cell, ',', '.');
  if (minus_signs == 1) {
    if (number.with_point) number.with_point = -*number.with_point;
    if (number.with_comma) number.with_comma = -*number.with_comma;
  }
  return number;
}

bool is_missing(std::string_view cell) {
  if (cell.empty()) return true;
  if (cell.front() == '#') return cell == "#N/A" || cell.ends_with('!') || cell.ends_with('?');
  return cell.size() <= 4 && !is_digit(cell.front()) &&
         std::ranges::count(kMissingMarkers, fold_case(cell)) > 0;
}

}  // namespace worker
