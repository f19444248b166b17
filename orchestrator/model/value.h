#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sweep {

struct Field;
using Fields = std::vector<Field>;

// A parameter's value, a table's cell or a JSON document. A number remembers how it was written.
class Value {
 public:
  enum class Kind { kNull, kBoolean, kInteger, kReal, kText, kList, kMap };

  Value();
  Value(bool boolean);
  Value(int number);
  Value(std::int64_t number);
  Value(double number);
  Value(std::string text);
  Value(std::string_view text);
  Value(const char* text);
  Value(std::vector<Value> items);
  Value(const std::vector<std::string>& texts);
  Value(Fields fields);
  template <typename T>
  Value(const std::optional<T>& maybe);

  // A finite number in YAML 1.2's notation, which includes JSON's. Leading zeros make it text.
  static std::optional<Value> number(std::string_view spelling);

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::kNull; }
  bool is_number() const { return kind_ == Kind::kInteger || kind_ == Kind::kReal; }
  double real() const { return real_; }  // 1 or 0 for a boolean
  std::optional<std::int64_t> integer() const;
  const std::vector<Value>& items() const { return items_; }
  const Fields& fields() const { return fields_; }

  // As it reaches a command line: scalars as written, the rest as Python prints them.
  std::string argument() const;
  // Numbers that are not finite become null.
  std::string json() const;
  // Equal exactly for equal values, however they were written.
  std::string identity() const;

 private:
  std::string python() const;
  std::string canonical_number() const;

  Kind kind_ = Kind::kNull;
  double real_ = 0;
  std::string text_;  // a text, or a number's spelling
  std::vector<Value> items_;
  Fields fields_;
};

struct Field {
  std::string name;
  Value value;
};

template <typename T>
Value::Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

const Value* find_field(const Fields& fields, std::string_view name);

// The same, and also into maps: "optimizer.lr".
const Value* find_path(const Fields& fields, std::string_view path);

// Null when there is no such field.
const Value& field(const Fields& fields, std::string_view name);

}  // namespace sweep
