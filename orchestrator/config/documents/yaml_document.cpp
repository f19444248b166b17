#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/documents/formats.h"
#include "orchestrator/config/documents/yaml_tree.h"

namespace sweep {
namespace {

using YamlItem = YamlTree::Item;
using YamlEntry = std::pair<const YamlItem*, const YamlItem*>;

// Readers of YAML 1.1, such as PyYAML, and of YAML 1.2 both get the same value.
std::string yaml_value(const Value& value) {
  std::vector<std::string> parts;
  for (const Value& item : value.items()) parts.push_back(yaml_value(item));
  for (const auto& [name, member] : value.fields())
    parts.push_back(json_quote(name) + ": " + yaml_value(member));
  if (value.kind() == Value::Kind::kList) return "[" + join(parts, ", ") + "]";
  if (value.kind() == Value::Kind::kMap) return "{" + join(parts, ", ") + "}";
  std::string text = is_special_real(value) ? value.argument() : value.json();
  if (is_special_real(value)) return text.insert(text.size() - 3, ".");
  // YAML 1.1 takes 1e-05 for a text.
  if (value.kind() == Value::Kind::kReal && text.find('.') == std::string::npos)
    text.insert(text.find('e'), ".0");
  return text;
}

bool is_merge_key(const YamlItem& key) {
  return key.text == "<<" && key.tag == "?";
}

// The entries that a map gets through `<<`, and does not have itself.
std::vector<YamlEntry> merged_entries(const YamlItem& map, std::set<std::string>& taken,
                                      std::set<const YamlItem*>& visited) {
  std::vector<YamlEntry> entries;
  std::vector<const YamlItem*> sources;
  for (std::size_t i = 0; i < map.children.size(); i += 2) {
    const YamlItem& value = map.children[i + 1]->resolved();
    if (!is_merge_key(*map.children[i])) {
      if (taken.insert(map.children[i]->resolved().text).second && visited.size() > 1)
        entries.emplace_back(map.children[i], map.children[i + 1]);
    } else if (value.kind == YamlItem::Kind::kList) {
      sources.insert(sources.end(), value.children.begin(), value.children.end());
    } else {
      sources.push_back(&value);
    }
  }
  for (const YamlItem* source : sources) {
    const YamlItem& merged = source->resolved();
    if (merged.kind != YamlItem::Kind::kMap || visited.size() > 1000 || !visited.insert(&merged).second)
      continue;
    std::ranges::move(merged_entries(merged, taken, visited), std::back_inserter(entries));
  }
  return entries;
}

std::vector<YamlEntry> merged_entries(const YamlItem& map) {
  std::set<std::string> taken;
  std::set<const YamlItem*> visited = {&map};
  return merged_entries(map, taken, visited);
}

// Writes a tree in block style. An alias of a replaced setting gets the new value, as it would after an edit.
class YamlWriter {
 public:
  explicit YamlWriter(const Fields& settings) : settings_(settings) {}

  std::string write(const YamlItem& root) {
    text_ = "---";
    write_item(root, "", "");
    return text_ + "\n";
  }

 private:
  bool has_setting_under(const std::string& name) const {
    return std::ranges::any_of(settings_,
                               [&](const Field& each) { return each.name.starts_with(name + "."); });
  }

  static std::string tag_of(const YamlItem& item) {
    constexpr std::string_view kStandard = "tag:yaml.org,2002:";
    if (item.tag.size() <= 1) return "";
    if (item.tag.starts_with(kStandard)) return " !!" + item.tag.substr(kStandard.size());
    return item.tag.starts_with('!') ? " " + item.tag : " !<" + item.tag + ">";
  }

  static std::string scalar_of(const YamlItem& item) {
    if (item.kind == YamlItem::Kind::kNull) return "null";
    const bool is_plain = item.tag == "?" && item.text.find('\n') == std::string::npos;
    return is_plain ? item.text : json_quote(item.text);
  }

  // Begins on the line of the item's key.
  void write_item(const YamlItem& written, const std::string& name, const std::string& indent) {
    const YamlItem& item = written.resolved();
    const Value* replacement = find_field(settings_, name);
    const bool is_repeat = anchors_.contains(item.anchor);
    if (is_repeat && replacement == nullptr && !has_setting_under(name)) {
      text_ += fmt::format(" *a{}", item.anchor);
      return;
    }
    // A copy that is changed at one of its uses must not take over the anchor.
    if (item.anchor != 0 && !is_repeat) {
      anchors_.insert(item.anchor);
      text_ += fmt::format(" &a{}", item.anchor);
    }
    if (replacement != nullptr) {
      const bool keeps_tag = item.kind == YamlItem::Kind::kList && replacement->kind() == Value::Kind::kList;
      text_ += (keeps_tag ? tag_of(item) : "") + " " + yaml_value(*replacement);
    } else if (item.kind == YamlItem::Kind::kList || item.kind == YamlItem::Kind::kMap) {
      text_ += tag_of(item);
      write_children(item, name, indent);
    } else {
      text_ += tag_of(item) + " " + scalar_of(item);
    }
  }

  void write_children(const YamlItem& item, const std::string& name, const std::string& indent) {
    const bool is_list = item.kind == YamlItem::Kind::kList;
    if (item.children.empty()) text_ += is_list ? " []" : " {}";
    for (std::size_t i = 0; i < item.children.size(); i += is_list ? 1 : 2) {
      if (is_list) {
        text_ += "\n" + indent + "-";
        write_item(*item.children[i], setting_name(name, std::to_string(i)), indent + "  ");
      } else {
        write_entry({item.children[i], item.children[i + 1]}, name, indent);
      }
    }
    if (is_list) return;
    for (const YamlEntry& entry : merged_entries(item)) {
      const std::string merged = setting_name(name, entry.first->resolved().text);
      if (find_field(settings_, merged) != nullptr || has_setting_under(merged))
        write_entry(entry, name, indent);
    }
  }

  void write_entry(const YamlEntry& entry, const std::string& parent, const std::string& indent) {
    const YamlItem& key = entry.first->resolved();
    text_ += "\n" + indent + (key.tag.size() > 1 ? tag_of(key).substr(1) + " " : "") + scalar_of(key) + ":";
    write_item(*entry.second, setting_name(parent, key.text), indent + "  ");
  }

  const Fields& settings_;
  std::string text_;
  std::set<std::size_t> anchors_;
};

class YamlDocument : public ConfigDocument {
 public:
  YamlDocument(const std::string& text, const Diagnostics& diagnostics) : tree_(text, diagnostics) {
    add_names(tree_.root(), "", 0, diagnostics);
  }

  const std::vector<std::string>& names() const override { return names_; }
  std::string text_with(const Fields& settings) const override {
    return YamlWriter(settings).write(tree_.root());
  }

 private:
  void add_names(const YamlItem& written, const std::string& name, std::size_t depth,
                 const Diagnostics& diagnostics) {
    const YamlItem& item = written.resolved();
    check_config_size(names_.size(), depth, written.where, diagnostics);
    if (depth > 0) names_.push_back(name);
    std::vector<YamlEntry> entries;
    if (item.kind == YamlItem::Kind::kMap) entries = merged_entries(item);
    for (std::size_t i = 0; i < item.children.size(); ++i) {
      if (item.kind == YamlItem::Kind::kList) {
        add_names(*item.children[i], setting_name(name, std::to_string(i)), depth + 1, diagnostics);
      } else if (i % 2 == 0 && !is_merge_key(*item.children[i])) {
        entries.emplace_back(item.children[i], item.children[i + 1]);
      }
    }
    for (const auto& [key, value] : entries) {
      if (key->resolved().kind == YamlItem::Kind::kList || key->resolved().kind == YamlItem::Kind::kMap)
        diagnostics.fail(key->where, "a key must be a name; put it in quotes");
      add_names(*value, setting_name(name, key->resolved().text), depth + 1, diagnostics);
    }
  }

  YamlTree tree_;
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<ConfigDocument> parse_yaml_document(const std::string& text, const Diagnostics& diagnostics) {
  return std::make_unique<YamlDocument>(text, diagnostics);
}

}  // namespace sweep
