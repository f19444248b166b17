#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/units.h"
#include "orchestrator/ingest/files/row_parser.h"
#include "orchestrator/ingest/tagged_line.h"
#include "orchestrator/model/json.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxObjectBytes = 8 << 20;

bool is_list_of(const Value& value, Value::Kind kind) {
  return !value.items().empty() &&
         std::ranges::all_of(value.items(), [&](const Value& item) { return item.kind() == kind; });
}

bool holds_single_number(const Field& each) {
  return each.value.kind() == Value::Kind::kText
             ? parse_real(each.value.argument()).has_value()
             : std::ranges::any_of(each.value.fields(), holds_single_number);
}

bool has_counter(const Value& row) {
  return find_field(row.fields(), "epoch") != nullptr || find_field(row.fields(), "step") != nullptr;
}

// Reads the outermost objects of a text, whatever lies between them. So it reads JSON Lines, a list of
// objects and a single object alike.
class JsonParser : public RowParser {
 public:
  using RowParser::RowParser;

  void feed(std::string_view bytes) override {
    for (const char c : bytes) {
      read_byte(c);
      if (c == '\r' || (c == '\n' && previous_ != '\r')) ++line_;
      previous_ = c;
    }
  }

  void finish() override {
    if (depth_ > 0) abandon("the object is never closed");
  }

 private:
  void read_byte(char c) {
    // A writer that was killed leaves half an object, which must not swallow the lines after it.
    const bool starts_line = previous_ == '\n' || previous_ == '\r';
    if (depth_ > 0 && starts_line && (is_in_text_ || (c == '{' && line_ == first_line_ + 1)))
      abandon("the object is never closed");
    if (depth_ == 0) {
      if (c != '{') return;
      first_line_ = line_;
    }
    if (object_.size() <= kMaxObjectBytes) object_ += c;
    if (std::exchange(is_escaped_, false)) return;
    is_escaped_ = is_in_text_ && c == '\\';
    if (c == '"') is_in_text_ = !is_in_text_;
    if (is_in_text_) return;
    if (c == '{') ++depth_;
    if (c == '}' && --depth_ == 0) read_object();
  }

  void abandon(const std::string& problem) {
    handlers_.on_problem(problem, first_line_);
    object_.clear();
    depth_ = 0;
    is_in_text_ = is_escaped_ = false;
  }

  void read_object() {
    if (object_.size() > kMaxObjectBytes)
      return abandon(fmt::format("the object is larger than the limit of {}; write one object on each line",
                                 format_size(kMaxObjectBytes)));
    const auto object = parse_printed_object(object_);
    if (!object) return abandon(fmt::format("it is not JSON, or nests deeper than {}", kMaxJsonDepth));
    object_.clear();
    if (!read_history(object->fields())) add_row(object->fields(), first_line_);
  }

  // Reads an object that holds a whole history: a list of rows, or a list for each column. Returns false for
  // any other.
  bool read_history(const Fields& fields) const {
    const auto rows = std::ranges::find_if(
        fields, [](const Field& each) { return is_list_of(each.value, Value::Kind::kMap); });
    // Beside single numbers, a list is more likely one of classes.
    const bool has_numbers = std::ranges::any_of(fields, holds_single_number);
    const bool has_own_numbers = std::ranges::any_of(
        fields, [](const Field& each) { return each.value.fields().empty() && holds_single_number(each); });
    if (rows != fields.end() && (!has_numbers || rows->name.find("history") != std::string::npos ||
                                 (!has_own_numbers && has_counter(rows->value.items().front())))) {
      for (const Value& row : rows->value.items()) add_row(row.fields(), first_line_);
      return true;
    }
    if (fields.size() == 1 && !fields[0].value.fields().empty())
      return read_history(fields[0].value.fields());
    std::vector<Fields> by_row;
    for (const auto& [name, column] : has_own_numbers ? Fields() : fields) {
      if (!is_list_of(column, Value::Kind::kText)) continue;
      by_row.resize(std::max(by_row.size(), column.items().size()));
      for (std::size_t i = 0; i < column.items().size(); ++i) by_row[i].push_back({name, column.items()[i]});
    }
    for (const Fields& row : by_row) add_row(row, first_line_);
    return !by_row.empty();
  }

  std::string object_;
  std::int64_t depth_ = 0;
  bool is_in_text_ = false;
  bool is_escaped_ = false;
  char previous_ = '\n';
  std::int64_t line_ = 1;
  std::int64_t first_line_ = 1;  // of the object
};

}  // namespace

std::unique_ptr<RowParser> make_json_parser(RowParser::Handlers handlers) {
  return std::make_unique<JsonParser>(std::move(handlers));
}

}  // namespace sweep
