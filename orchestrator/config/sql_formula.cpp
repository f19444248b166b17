#include "orchestrator/config/sql_formula.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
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

}  // namespace

std::optional<std::string> FormulaError::unknown_name() const {
  constexpr std::string_view kNoColumn = "no such column: ";
  std::string_view message = what();
  if (!message.starts_with(kNoColumn)) return std::nullopt;
  message.remove_prefix(kNoColumn.size());
  // Newer versions of SQLite quote it, and add a guess of their own.
  if (message.starts_with('"')) message = message.substr(1, message.rfind('"') - 1);
  return std::string(message);
}

std::string read_formula_text(const Node& node, const Diagnostics& diagnostics) {
  std::string text = read_text(node, diagnostics);
  if (text.size() > kMaxFormulaBytes) fail_expecting(node, "at most 32 KiB long", diagnostics);
  return text;
}

std::shared_ptr<const Formula> compile_formula(const std::string& text,
                                               const std::vector<std::string>& names) {
  try {
    return std::make_shared<SqlFormula>(text, names);
  } catch (const SQLite::Exception& error) {
    throw FormulaError(error.what());
  }
}

std::vector<std::string> names_for_sql(const Fields& point) {
  std::map<std::string, int> counts;
  for (const Field& each : point) ++counts[lowercase(each.name)];
  std::vector<std::string> names;
  for (const Field& each : point) {
    if (counts[lowercase(each.name)] == 1) names.push_back(each.name);
  }
  return names;
}

std::string hint_for_formula(const FormulaError& error, const std::string& text,
                             const std::vector<std::string>& names, const std::string& usual,
                             const std::string& for_unknown_name) {
  if (text.find("**") != std::string::npos || text.find('^') != std::string::npos) return "; write pow(a, b)";
  if (std::string_view(error.what()).find("authorized") != std::string::npos)
    return "; a point must always get the same value";
  const auto name = error.unknown_name();
  if (!name) return "; " + usual;
  for (const std::string& known : names) {
    if (known == name || known.starts_with(*name + "-"))
      return "; write that name as " + double_quoted(known);
  }
  const std::string hint = did_you_mean(*name, names);
  return hint.empty() ? "; " + for_unknown_name : hint;
}

}  // namespace sweep
