#include "orchestrator/config/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/config/yaml_hints.h"

namespace sweep {
namespace {

constexpr std::int64_t kMaxNodes = 200'000;
constexpr std::int64_t kMaxTextBytes = 8 << 20;
constexpr std::string_view kStandardTag = "tag:yaml.org,2002:";

// Builds our tree from the parser's events, because yaml-cpp's own tree hides duplicate keys and expands
// aliases without limit.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(const Diagnostics& diagnostics, int override_index)
      : diagnostics_(diagnostics), override_index_(override_index) {}

  Node take() { return std::move(root_); }
  Location locate(const YAML::Mark& mark) const { return {mark.line + 1, mark.column + 1, override_index_}; }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add_new({.where = locate(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    check_tag(mark, tag);
    if (text.find('\0') != std::string::npos) {
      diagnostics_.fail(locate(mark), "a NUL character cannot reach a command line; remove it");
    }
    const bool quoted = tag == "!" || tag.ends_with(":str");
    add_new({.kind = Node::Kind::kScalar, .where = locate(mark), .text = text, .quoted = quoted}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      diagnostics_.fail(locate(mark), "this alias refers to a value that contains it; write the value out");
    count_against_limits(found->second, open_.size(), locate(mark));
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Node::Kind::kList, mark, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Node::Kind::kMap, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Container {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Node> pending_key;
    std::map<std::string, int> line_of_key;
    std::vector<Node> merged;
  };

  void check_tag(const YAML::Mark& mark, const std::string& tag) const {
    const bool is_standard = tag.starts_with(kStandardTag) && tag.find('/') == std::string::npos;
    if (tag.size() > 1 && !is_standard) {
      diagnostics_.fail(
          locate(mark),
          fmt::format("the tag {} has no meaning here; remove it, or quote the value", in_quotes(tag)));
    }
  }

  // Every copy of a node counts, so that aliases of aliases hit the limits before they fill the memory.
  void count_against_limits(const Node& node, std::size_t depth, const Location& where) {
    text_bytes_ += std::ssize(node.text) + std::ssize(node.key);
    if (++nodes_ > kMaxNodes || text_bytes_ > kMaxTextBytes) {
      diagnostics_.fail(
          where,
          fmt::format("with its aliases written out, the file exceeds the limit of {} values or {} of text; "
                      "use {{min, max, step}} for long lists",
                      format_count(kMaxNodes), format_size(kMaxTextBytes)));
    }
    if (depth > kMaxYamlDepth) {
      diagnostics_.fail(
          where, fmt::format("this nests deeper than the limit of {} levels; flatten it", kMaxYamlDepth));
    }
    for (const Node& child : node.children) count_against_limits(child, depth + 1, where);
  }

  void open(Node::Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    check_tag(mark, tag);
    Node node{.kind = kind, .where = locate(mark)};
    count_against_limits(node, open_.size(), node.where);
    open_.push_back({std::move(node), anchor});
  }

  void close() {
    Container container = std::move(open_.back());
    open_.pop_back();
    for (Node& entry : container.merged) {
      if (container.line_of_key.emplace(entry.key, 0).second)
        container.node.children.push_back(std::move(entry));
    }
    add(std::move(container.node), container.anchor);
  }

  void add_new(Node node, YAML::anchor_t anchor) {
    count_against_limits(node, open_.size(), node.where);
    add(std::move(node), anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_against_limits(node, 0, node.where);
      anchors_[anchor] = node;
    }
    if (open_.empty()) return set_root(std::move(node));
    Container& parent = open_.back();
    if (parent.node.kind == Node::Kind::kList) {
      parent.node.children.push_back(std::move(node));
    } else if (parent.pending_key) {
      add_entry(parent, *std::exchange(parent.pending_key, std::nullopt), std::move(node));
    } else if (node.kind == Node::Kind::kScalar) {
      parent.pending_key = std::move(node);
    } else {
      diagnostics_.fail(node.where, "a key must be a name; put it in quotes");
    }
  }

  void set_root(Node node) {
    if (node.kind == Node::Kind::kNull) return;
    if (root_.kind != Node::Kind::kNull) {
      diagnostics_.fail(
          node.where,
          "a second YAML document starts here; keep one sweep in a file, and indent its top keys alike");
    }
    root_ = std::move(node);
  }

  void add_entry(Container& map, const Node& key, Node value) const {
    if (key.text == "<<" && !key.quoted) return merge(map, value);
    const auto [earlier, is_new] = map.line_of_key.emplace(key.text, key.where.line);
    if (!is_new) {
      diagnostics_.fail(key.where, fmt::format("{} is given twice, first on line {}; remove one",
                                               in_quotes(key.text), earlier->second));
    }
    value.key = key.text;
    value.key_where = key.where;
    // yaml-cpp places a missing value at whatever comes next.
    if (value.kind == Node::Kind::kNull) value.where = key.where;
    map.node.children.push_back(std::move(value));
  }

  void merge(Container& map, const Node& source) const {
    if (source.kind == Node::Kind::kList) {
      for (const Node& each : source.children) merge(map, each);
    } else if (source.kind == Node::Kind::kMap) {
      map.merged.insert(map.merged.end(), source.children.begin(), source.children.end());
    } else {
      diagnostics_.fail(source.where, "'<<' merges maps; give it the alias of one");
    }
  }

  const Diagnostics& diagnostics_;
  int override_index_;
  std::vector<Container> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::int64_t nodes_ = 0;
  std::int64_t text_bytes_ = 0;
  Node root_;
};

}  // namespace

Node parse_yaml(const std::string& text, const Diagnostics& diagnostics, int override_index) {
  TreeBuilder builder(diagnostics, override_index);
  // yaml-cpp accepts a quote that is never closed if a line break ends the input, but not if a comment does.
  std::istringstream input(text + (text.ends_with('\n') ? "#" : "\n#"));
  try {
    YAML::Parser parser(input);
    // Bounded, because yaml-cpp reports empty documents for ever after a stray comma.
    constexpr int kMaxDocuments = 8;
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == kMaxDocuments)
        diagnostics.fail({1, 1, override_index}, "this is not valid YAML; look for a stray comma");
    }
  } catch (const YAML::Exception& error) {
    const SyntaxHint hint = hint_for_syntax_error(text, builder.locate(error.mark), error.msg);
    diagnostics.fail(hint.where, hint.message);
  }
  return builder.take();
}

}  // namespace sweep
