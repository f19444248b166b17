#include "orchestrator/config/formula.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/scalars.h"
#include "orchestrator/model/json.h"

namespace sweep {
namespace {

constexpr int kMaxFormulaBytes = 32 << 10;  // for its text, and for any value in it

void bind_value(SQLite::Statement& statement, int index, const Value* value) {
  if (value == nullptr || value->is_null()) return statement.bind(index);
  if (value->kind() == Value::Kind::kText) return statement.bind(index, value->argument());
  if (value->kind() == Value::Kind::kList || value->kind() == Value::Kind::kMap)
    return statement.bind(index, value->json());
  const auto integer = value->kind() == Value::Kind::kReal ? std::nullopt : value->integer();
  if (integer) return statement.bind(index, *integer);
  if (value->kind() == Value::Kind::kBoolean) return statement.bind(index, value->real() != 0 ? 1 : 0);
  statement.bind(index, value->real());
}

// An SQL expression over a table that has one row, and a column for each parameter.
class SqlFormula : public Formula {
 public:
  // Throws SQLite::Exception if the text is not a valid expression.
  SqlFormula(std::string text, const std::vector<std::string>& columns) : text_(std::move(text)) {
    sqlite3* handle = database_.getHandle();
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);  // or a misspelt "name" would be a text
    std::vector<std::string> quoted = {"\" \""};
    for (const std::string& name : columns) quoted.push_back(double_quoted(name));
    database_.exec(
        fmt::format("CREATE TABLE params ({}); INSERT INTO params DEFAULT VALUES", join(quoted, ", ")));

    // json_quote tells a list from a text, and rounds a real to 15 digits.
    sqlite3_set_authorizer(handle, &SqlFormula::authorize, this);
    const std::string query = fmt::format("SELECT json_quote((\n{}\n)) FROM params", text_);
    SQLite::Statement(database_, query).getColumnCount();
    sqlite3_set_authorizer(handle, nullptr, nullptr);
    select_.emplace(database_, query);

    std::string update = "UPDATE params SET \" \" = 0";
    for (const std::string& name : inputs_) update += fmt::format(", {} = ?", double_quoted(name));
    update_.emplace(database_, update);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, 4 * kMaxFormulaBytes);
  }

  const std::string& text() const override { return text_; }
  const std::vector<std::string>& inputs() const override { return inputs_; }

  std::optional<Value> evaluate(const Fields& point) const override {
    const std::lock_guard lock(mutex_);
    bool lacks_input = false;
    Value result;
    try {
      update_->tryReset();
      select_->tryReset();
      for (int index = 0; const std::string& name : inputs_) {
        const Value* value = find_path(point, name);
        lacks_input |= value == nullptr;
        bind_value(*update_, ++index, value);
      }
      update_->exec();
      if (select_->executeStep()) result = parse_json(select_->getColumn(0).getString()).value_or(Value());
    } catch (const SQLite::Exception&) {
      result = Value();  // as SQL itself does for a division by zero
    }
    return lacks_input && result.is_null() ? std::nullopt : std::optional(result);
  }

 private:
  // Notes the inputs. It refuses what could give one point two values, or never end.
  static int authorize(void* self, int action, const char*, const char* name, const char*, const char*) {
    if (action == SQLITE_READ) {
      std::vector<std::string>& inputs = static_cast<SqlFormula*>(self)->inputs_;
      if (*name != '\0' && std::ranges::count(inputs, name) == 0) inputs.emplace_back(name);
    } else if (action == SQLITE_FUNCTION) {
      for (const char* part : {"random", "date", "time", "julianday", "unixepoch", "changes", "rowid"}) {
        if (std::string_view(name).find(part) != std::string_view::npos) return SQLITE_DENY;
      }
    }
    return action == SQLITE_RECURSIVE ? SQLITE_DENY : SQLITE_OK;
  }

  std::string text_;
  std::vector<std::string> inputs_;
  SQLite::Database database_{":memory:", SQLite::OPEN_READWRITE};
  mutable std::mutex mutex_;
  mutable std::optional<SQLite::Statement> select_;
  mutable std::optional<SQLite::Statement> update_;
};

// SQL ignores letter case, so it cannot tell `N` from `n`. Such names are left out.
std::vector<std::string> column_names(const Fields& point) {
  std::map<std::string, int> counts;
  for (const Field& each : point) ++counts[lowercase(each.name)];
  std::vector<std::string> names;
  for (const Field& each : point) {
    if (counts[lowercase(each.name)] == 1) names.push_back(each.name);
  }
  return names;
}

std::string hint_for_formula(const std::string& error, const std::string& text,
                             const std::vector<std::string>& names) {
  constexpr std::string_view kNoColumn = "no such column: ";
  if (text.find("**") != std::string::npos || text.find('^') != std::string::npos) return "; write pow(a, b)";
  if (error.find("authorized") != std::string::npos) return "; a point must always get the same value";
  if (!error.starts_with(kNoColumn)) return "; it is SQL, as in \"0.1 * batch_size / 256\"";
  const std::string name = error.substr(kNoColumn.size());
  for (const std::string& known : names) {
    if (known == name || known.starts_with(name + "-")) return "; write that name as " + double_quoted(known);
  }
  const std::string hint = did_you_mean(name, names);
  return hint.empty() ? "; it can use the other parameters, but of the computed ones only those above it"
                      : hint;
}

// The example point, with one parameter changed to each of its first few values.
std::vector<Fields> sample_points(const Fields& example,
                                  const std::vector<ParameterDefinition>& definitions) {
  constexpr std::int64_t kMaxValues = 8;
  std::vector<Fields> points = {example};
  for (const ParameterDefinition& definition : definitions) {
    const Parameter& parameter = definition.parameter;
    for (std::int64_t i = 1; i < std::min(parameter.choices.size(), kMaxValues); ++i) {
      Fields point = example;
      std::ranges::find(point, parameter.name, &Field::name)->value = parameter.choices.at(i);
      points.push_back(std::move(point));
    }
  }
  return points;
}

// Returns a warning, or nothing.
std::optional<std::string> warning_about_result(const Formula& formula, const Fields& point) {
  Fields inputs;
  Fields as_reals;
  std::vector<std::string> shown;
  for (const std::string& name : formula.inputs()) {
    const Value& value = field(point, name);
    inputs.push_back({name, value});
    as_reals.push_back({name, value.kind() == Value::Kind::kInteger ? Value(value.real()) : value});
    shown.push_back(printable(name + "=" + value.argument()));
  }
  const std::string where = shown.empty() ? "" : " for " + join(shown, " ");
  const Value result = formula.evaluate(inputs).value_or(Value());
  if (result.is_null()) return fmt::format("this has no value{}, so that trial gets None", where);
  const Value exact = formula.evaluate(as_reals).value_or(Value());
  // An integer result, as of `units / 2`, is probably meant to be one.
  if (!result.is_number() || !exact.is_number() || result.real() == exact.real() ||
      (result.kind() == Value::Kind::kInteger && result.real() != 0))
    return std::nullopt;
  return fmt::format(
      "this is {}{}, because SQL drops the remainder of two integers; for {}, start with 1.0 *",
      result.argument(), where, exact.argument());
}

}  // namespace

void read_formulas(std::vector<ParameterDefinition>& definitions, Diagnostics& diagnostics) {
  if (std::ranges::none_of(definitions, [](const auto& each) { return each.compute != nullptr; })) return;
  Fields example;
  for (const ParameterDefinition& each : definitions) {
    if (each.compute == nullptr) example.push_back({each.parameter.name, each.parameter.example()});
  }
  std::vector<Fields> points = sample_points(example, definitions);
  for (ParameterDefinition& definition : definitions) {
    if (definition.compute == nullptr) continue;
    const Location& where = definition.compute->where;
    const std::string text = read_text(*definition.compute, diagnostics);
    if (text.size() > kMaxFormulaBytes)
      fail_expecting(*definition.compute, "at most 32 KiB long", diagnostics);
    Parameter& parameter = definition.parameter;
    const std::vector<std::string> names = column_names(points.front());
    try {
      parameter.formula = std::make_shared<SqlFormula>(text, names);
    } catch (const SQLite::Exception& error) {
      diagnostics.fail(
          where, fmt::format("cannot compute {}: {}{}", in_quotes(parameter.name), printable(error.what()),
                             hint_for_formula(error.what(), text, names)));
    }
    for (const std::string& name : parameter.formula->inputs()) {
      if (has_trial_macros(field(points.front(), name)))
        diagnostics.fail(where,
                         in_quotes(name) + " holds a macro, whose value comes too late to compute with");
    }
    std::optional<std::string> warning;
    for (Fields& point : points) {
      if (!warning) warning = warning_about_result(*parameter.formula, point);
      point.push_back({parameter.name, parameter.formula->evaluate(point).value_or(Value())});
    }
    if (warning) diagnostics.warn(where, *warning);
    parameter.choices.add(points.front().back().value);
  }
}

}  // namespace sweep
