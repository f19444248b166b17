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

  // Parses a finite number in YAML 1.2's notation, which includes JSON's. Returns nullopt for anything else,
  // including digits with leading zeros, which count as text.
  static std::optional<Value> number(std::string_view spelling);

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::kNull; }
  bool is_number() const { return kind_ == Kind::kInteger || kind_ == Kind::kReal; }
  double real() const { return real_; }  // 1 or 0 for a boolean
  std::optional<std::int64_t> integer() const;
  const std::vector<Value>& items() const { return items_; }
  const Fields& fields() const { return fields_; }

  // The value as a command-line argument: numbers and text as written, and the rest as Python prints it.
  std::string argument() const;
  // Numbers that are not finite become null.
  std::string json() const;
  // A canonical text that is the same for two values exactly when they are equal, however they were written.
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

// Returns nullptr if there is no such field.
const Value* find_field(const Fields& fields, std::string_view name);

// Like `find_field`, but also follows a dotted path such as "optimizer.lr" into maps.
const Value* find_path(const Fields& fields, std::string_view path);

// Like `find_field`, but returns a null value if there is no such field.
const Value& field(const Fields& fields, std::string_view name);

}  // namespace sweep
