#include "orchestrator/ingest/table_reader.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/text.h"
#include "orchestrator/ingest/printed_duration.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxColumns = 40;
constexpr std::size_t kMaxBoxRows = 100;

// Removes a logger's prefix, such as "[10:00:35] eval INFO: copypaste: ", and a progress bar at the end.
// Returns nothing for a row whose bar is not full, since its values are not final.
std::optional<std::string_view> table_part(std::string_view line) {
  static const RE2 kBar(R"((: +(\d+)%.*)$)");
  re2::StringPiece bar;
  int percent = 100;
  if (line.find('%') != std::string_view::npos &&
      RE2::PartialMatch({line.data(), line.size()}, kBar, &bar, &percent))
    line.remove_suffix(bar.size());
  if (const auto colon = line.rfind(": "); colon != std::string_view::npos) line.remove_prefix(colon + 2);
  return percent == 100 ? std::optional(trim(line)) : std::nullopt;
}

// Cells are divided by commas, bars, tabs or several spaces. In a row, one space is enough.
std::vector<std::string> cells_of(std::string_view text, bool is_header) {
  static const RE2 kHeaderCell(R"(([^\s,|\x{2502}\x{2503}]+(?: [^\s,|\x{2502}\x{2503}]+)*))");
  static const RE2 kRowCell(R"(([^\s,|\x{2502}\x{2503}]+))");
  std::vector<std::string> cells;
  re2::StringPiece unread(text.data(), text.size());
  for (std::string cell; cells.size() <= kMaxColumns &&
                         RE2::FindAndConsume(&unread, is_header ? kHeaderCell : kRowCell, &cell);)
    cells.push_back(cell);
  return cells;
}

bool is_rule(std::string_view line) {
  static const RE2 kRule(R"([-=+|:\s\x{2500}-\x{257F}]{5,})");
  return RE2::FullMatch({line.data(), line.size()}, kRule);
}

// "3/10" is 3.
std::optional<double> counter_in(std::string_view cell) {
  const auto number = parse_integer(cell.substr(0, cell.find('/')));
  return number && *number >= 0 && *number <= 1'000'000'000 ? std::optional(static_cast<double>(*number))
                                                            : std::nullopt;
}

// A column may also be called mAP50, AP75 or acc1.
bool names_result(const std::string& name, const MetricNameClassifier& classifier) {
  const std::string stem = lowercase(name.substr(0, name.find_first_of("0123456789")));
  return classifier.is_result(name) || classifier.is_result(stem) || stem == "ap";
}

std::string as_metric_name(const std::string& name, const MetricNameClassifier& classifier) {
  if (normalize_name(name) == classifier.normalized_objective()) return classifier.objective();
  return name.find(' ') == std::string::npos ? name : normalize_name(name);
}

}  // namespace

std::optional<ParsedLine> TableReader::read(std::string_view line, bool may_be_header,
                                            const MetricNameClassifier& classifier) {
  if (auto parsed = read_box_line(line, classifier)) return parsed;
  if (!single_row_columns_.empty()) {
    if (is_rule(line)) return ParsedLine();
    if (auto row = read_row(line, single_row_columns_, false)) {
      single_row_columns_.clear();
      return row;
    }
    // A header with a progress bar is printed again and again.
    if (table_part(line)) single_row_columns_.clear();
  }
  if (!counted_columns_.empty() && line.find_first_of("0123456789") != std::string_view::npos) {
    auto row = read_row(line, counted_columns_, true);
    // Other numbers with as many columns, such as a printed matrix, do not continue the count.
    const bool is_next = row && (!row->epoch || latest_counter_ < 0 ||
                                 (*row->epoch >= latest_counter_ && *row->epoch <= latest_counter_ + 1));
    if (is_next) {
      latest_counter_ = row->epoch.value_or(-1);
      return row;
    }
  }
  return may_be_header && read_header(line, classifier) ? std::optional(ParsedLine()) : std::nullopt;
}

bool TableReader::read_header(std::string_view line, const MetricNameClassifier& classifier) {
  static const RE2 kHasNumber(R"((?:^|[\s,|=:\[(])[-+]?\.?\d)");
  static const RE2 kName(R"(\pL[\w/@.()%-]*(?: [\w/@.()%-]+){0,2})");
  const auto text = table_part(line);
  if (!text || text->find(", ") != std::string_view::npos ||
      RE2::PartialMatch({text->data(), text->size()}, kHasNumber))
    return false;
  std::vector<Column> columns;
  for (std::string& name : cells_of(*text, true)) {
    if (!RE2::FullMatch(name, kName)) return false;
    if (name.ends_with(')') && name.find('(') == std::string::npos) name.pop_back();
    const std::string word = normalize_name(name);
    const Role role = word == "epoch"                                           ? Role::kEpoch
                      : word == "step" || word == "iter" || word == "iteration" ? Role::kStep
                      : names_result(name, classifier)                          ? Role::kMetric
                      : word == "time" || word == "dur"                         ? Role::kTime
                                                                                : Role::kOther;
    columns.push_back({as_metric_name(name, classifier), role});
  }
  const auto has = [&](Role role) { return std::ranges::count(columns, role, &Column::role) > 0; };
  if (columns.size() < 2 || columns.size() > kMaxColumns || !has(Role::kMetric)) return false;
  const bool has_counter = has(Role::kEpoch) || has(Role::kStep);
  if (has_counter) latest_counter_ = -1;
  (has_counter ? counted_columns_ : single_row_columns_) = std::move(columns);
  return true;
}

std::optional<ParsedLine> TableReader::read_row(std::string_view line, const std::vector<Column>& columns,
                                                bool has_counter) {
  const auto text = table_part(line);
  const std::vector<std::string> cells = text ? cells_of(*text, false) : std::vector<std::string>();
  if (cells.size() != columns.size()) return std::nullopt;
  ParsedLine parsed;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto& [name, role] = columns[i];
    const std::string& cell = cells[i];
    const auto value = parse_real(cell.ends_with('%') ? cell.substr(0, cell.size() - 1) : cell);
    if (role == Role::kEpoch || role == Role::kStep) {
      const auto counter = counter_in(cell);
      if (!counter) return std::nullopt;
      if (role == Role::kEpoch) parsed.epoch = counter;
      if (role == Role::kStep) parsed.step = as_step(*counter);
      parsed.has_step |= role == Role::kStep;
    } else if (role == Role::kTime) {
      parsed.coarse_seconds = read_printed_duration(cell);
    } else if (role == Role::kMetric && value) {
      set_metric(parsed.metrics, {name, *value});
    } else if (!has_counter && !value && cell != "all" && cell != "mean" && cell != "total") {
      return std::nullopt;  // one class or one model of several
    }
  }
  if (!parsed.epoch || parsed.has_step) parsed.coarse_seconds.reset();
  return parsed.metrics.empty() ? std::nullopt : std::optional(parsed);
}

// A box is one report about a step, and ends at its closing rule.
std::optional<ParsedLine> TableReader::read_box_line(std::string_view line,
                                                     const MetricNameClassifier& classifier) {
  static const RE2 kRow(R"(\| +([\w/.-]+) +\| (\S*) *\|\s*)");
  if (line.starts_with("--")) {
    box_section_.clear();
    ParsedLine box = std::exchange(box_, {});
    return box.has_step ? std::optional(std::move(box)) : std::nullopt;
  }
  std::string name;
  std::string text;
  if (!line.starts_with("| ") || !RE2::FullMatch({line.data(), line.size()}, kRow, &name, &text))
    return std::nullopt;
  if (name.ends_with('/') && text.empty()) box_section_ = name;
  if (box_section_.empty()) return std::nullopt;
  const auto value = parse_real(text);
  if (!value || box_.metrics.size() == kMaxBoxRows) return ParsedLine();
  if (name == "total_timesteps") box_.step = as_step(*value);
  box_.has_step = box_.step.has_value();
  const bool needs_section = box_section_ + name == classifier.objective() ||
                             std::ranges::count(box_.metrics, name, &Metric::name) > 0;
  box_.metrics.push_back({needs_section ? box_section_ + name : name, *value});
  return ParsedLine();
}

}  // namespace sweep
