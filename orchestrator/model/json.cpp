#include "orchestrator/model/json.h"

#include <nlohmann/json.hpp>

namespace sweep {
namespace {

using Json = nlohmann::json;

class ValueBuilder : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return add(Value()); }
  bool boolean(bool truth) override { return add(truth); }
  bool number_integer(std::int64_t number) override { return add(number); }
  bool number_unsigned(std::uint64_t number) override { return add(Value::number(std::to_string(number))); }
  bool number_float(double, const std::string& spelling) override { return add(Value::number(spelling)); }
  bool string(std::string& text) override { return add(std::move(text)); }
  bool binary(Json::binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(); }
  bool start_array(std::size_t) override { return open(); }
  bool end_object() override { return add(close().fields); }
  bool end_array() override { return add(close().items); }
  bool key(std::string& name) override {
    open_.back().fields.push_back({std::move(name), {}});
    return true;
  }
  bool parse_error(std::size_t, const std::string&, const Json::exception&) override { return false; }

  Value take() { return std::move(root_); }

 private:
  struct Container {
    std::vector<Value> items;
    Fields fields;
  };

  bool open() {
    open_.emplace_back();
    return open_.size() <= kMaxJsonDepth;
  }

  Container close() {
    Container container = std::move(open_.back());
    open_.pop_back();
    return container;
  }

  bool add(Value value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().fields.empty()) {
      open_.back().items.push_back(std::move(value));
    } else {
      open_.back().fields.back().value = std::move(value);
    }
    return true;
  }

  std::vector<Container> open_;
  Value root_;
};

}  // namespace

std::optional<Value> parse_json(std::string_view text) {
  ValueBuilder builder;
  if (!Json::sax_parse(text, &builder)) return std::nullopt;
  return builder.take();
}

}  // namespace sweep
