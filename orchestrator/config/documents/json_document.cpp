#include <map>
#include <nlohmann/json.hpp>

#include "orchestrator/base/quote.h"
#include "orchestrator/config/documents/formats.h"

namespace sweep {
namespace {

class JsonDocument : public ConfigDocument {
 public:
  JsonDocument(const std::string& text, const Diagnostics& diagnostics) {
    std::size_t events = 0;
    try {
      root_ = Json::parse(text, [&](int depth, Json::parse_event_t event, const Json&) {
        events += event == Json::parse_event_t::key ? 0 : 1;
        check_config_size(events, static_cast<std::size_t>(depth), {}, diagnostics);
        return true;
      });
    } catch (const Json::parse_error& error) {
      const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
      const std::string message = error.what();
      diagnostics.fail({1 + static_cast<int>(std::ranges::count(before, '\n')),
                        static_cast<int>(before.size() - before.rfind('\n'))},
                       "this is not valid JSON" + printable(message.substr(message.find(": "))));
    } catch (const Json::exception& error) {
      diagnostics.fail({}, "this is not valid JSON: " + printable(error.what()));
    }
    add_names(root_, "", Json::json_pointer());
  }

  const std::vector<std::string>& names() const override { return names_; }

  std::string text_with(const Fields& settings) const override {
    Json copy = root_;
    for (const auto& [name, value] : settings) {
      const auto found = pointers_.find(name);
      if (found != pointers_.end() && copy.contains(found->second))
        copy[found->second] = Json::parse(value.json());
    }
    return copy.dump(2, ' ', true) + "\n";
  }

 private:
  using Json = nlohmann::ordered_json;

  void add_names(const Json& node, const std::string& parent, const Json::json_pointer& pointer) {
    if (!node.is_structured()) return;
    for (const auto& item : node.items()) {
      const std::string name = names_.emplace_back(setting_name(parent, item.key()));
      pointers_[name] = pointer / item.key();
      add_names(item.value(), name, pointer / item.key());
    }
  }

  Json root_;
  std::vector<std::string> names_;
  std::map<std::string, Json::json_pointer> pointers_;
};

}  // namespace

std::unique_ptr<ConfigDocument> parse_json_document(const std::string& text, const Diagnostics& diagnostics) {
  return std::make_unique<JsonDocument>(text, diagnostics);
}

}  // namespace sweep
