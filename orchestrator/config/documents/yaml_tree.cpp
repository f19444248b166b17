#include "orchestrator/config/documents/yaml_tree.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>

#include "orchestrator/config/documents/formats.h"
#include "orchestrator/config/yaml_hints.h"

namespace sweep {
namespace {

class ItemCollector : public YAML::EventHandler {
 public:
  using Item = YamlTree::Item;

  ItemCollector(std::deque<Item>& items, const Diagnostics& diagnostics)
      : items_(items), diagnostics_(diagnostics) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (!items_.empty())
      diagnostics_.fail({mark.line + 1, mark.column + 1},
                        "a second YAML document starts here; 'config_file' takes one");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({.anchor = anchor}, mark); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({.target = anchors_.at(anchor)}, mark);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    add({.kind = Item::Kind::kScalar, .tag = tag, .text = text, .anchor = anchor}, mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open_.push_back(add({.kind = Item::Kind::kList, .tag = tag, .anchor = anchor}, mark));
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open_.push_back(add({.kind = Item::Kind::kMap, .tag = tag, .anchor = anchor}, mark));
  }
  void OnSequenceEnd() override { open_.pop_back(); }
  void OnMapEnd() override { open_.pop_back(); }

 private:
  Item* add(Item item, const YAML::Mark& mark) {
    item.where = {mark.line + 1, mark.column + 1};
    check_config_size(items_.size() / 2, open_.size(), item.where, diagnostics_);
    Item* added = &items_.emplace_back(std::move(item));
    if (added->anchor != YAML::NullAnchor) anchors_[added->anchor] = added;
    if (!open_.empty()) open_.back()->children.push_back(added);
    return added;
  }

  std::deque<Item>& items_;
  const Diagnostics& diagnostics_;
  std::vector<Item*> open_;
  std::map<YAML::anchor_t, const Item*> anchors_;
};

}  // namespace

YamlTree::YamlTree(const std::string& text, const Diagnostics& diagnostics) {
  ItemCollector collector(items_, diagnostics);
  std::istringstream input(text);
  try {
    for (YAML::Parser parser(input); parser.HandleNextDocument(collector);) {
    }
  } catch (const YAML::Exception& error) {
    const SyntaxHint hint =
        hint_for_syntax_error(text, {error.mark.line + 1, error.mark.column + 1}, error.msg);
    diagnostics.fail(hint.where, hint.message);
  }
  if (items_.empty()) items_.emplace_back();
}

}  // namespace sweep
