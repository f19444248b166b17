#include "orchestrator/config/space_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/exclusion_reader.h"
#include "orchestrator/config/parameters.h"
#include "orchestrator/config/scalars.h"
#include "orchestrator/model/requested_point.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxZippedValues = 10'000;
constexpr std::size_t kMaxExclusions = 10'000;

class SpaceReader {
 public:
  SpaceReader(const Node& root, bool is_grid, Diagnostics& diagnostics)
      : root_(root), is_grid_(is_grid), diagnostics_(diagnostics) {}

  Space read() {
    const Node* parameters = root_.find("parameters");
    if (parameters == nullptr) {
      diagnostics_.fail(root_.where,
                        "'parameters' is missing; add it, with indented lines such as 'units: [32, 64]'");
    }
    definitions_ = read_parameters(*parameters, is_grid_, diagnostics_);
    read_zips();
    add_axes();
    read_conditions();
    read_exclusions();
    const Node* exclude = root_.find_non_null("exclude");
    const Location& where = (exclude != nullptr ? exclude : parameters)->key_where;
    if (!space_.set_rules(std::move(rules_)))
      diagnostics_.fail(
          where,
          "'when' and 'exclude' tie too many parameters together to count the points; use fewer rules");
    if (space_.is_empty())
      diagnostics_.fail(where, "'exclude' leaves no point to run; remove an entry, or add values");
    if (space_.rules().has_uncounted_tests() && !complete_point(space_, {}, {}, 0))
      diagnostics_.fail(where,
                        "'exclude' leaves next to no point to run; remove an entry, or narrow the ranges");
    return std::move(space_);
  }

 private:
  // Finds a parameter by name, or fails. If `sibling` is nested, its group is searched first.
  std::size_t index_of(const std::string& name, const Location& where,
                       const std::string& sibling = "") const {
    std::vector<std::string> names;
    for (const ParameterDefinition& each : definitions_) names.push_back(each.parameter.name);
    for (const std::string& candidate : {sibling.substr(0, sibling.rfind('.') + 1) + name, name}) {
      const auto found = std::ranges::find(names, candidate);
      if (found == names.end()) continue;
      const auto index = static_cast<std::size_t>(found - names.begin());
      if (definitions_[index].compute != nullptr)
        diagnostics_.fail(where,
                          in_quotes(name) + " is computed; name the parameters that it is made of instead");
      return index;
    }
    const std::string hint = did_you_mean(name, names);
    diagnostics_.fail(where,
                      fmt::format("there is no parameter {}{}", in_quotes(name),
                                  hint.empty() ? "; add it under 'parameters', or remove it here" : hint));
  }

  void read_zips() {
    const Node* zip = root_.find_non_null("zip");
    if (zip == nullptr) return;
    if (zip->kind != Node::Kind::kList)
      fail_expecting(*zip, "a list of lists, as in [[lr, batch_size]]", diagnostics_);
    const bool is_one_group = !zip->children.empty() && zip->children.front().kind == Node::Kind::kScalar;
    for (const Node& group : is_one_group ? std::vector{*zip} : zip->children) read_zip(group);
  }

  void read_zip(const Node& group) {
    if (group.kind != Node::Kind::kList || group.children.size() < 2)
      diagnostics_.fail(group.where,
                        "each entry of 'zip' lists two or more parameters, as in [[lr, batch_size]]");
    std::vector<std::size_t> members;
    std::vector<std::vector<std::int64_t>> columns;
    for (const Node& name : group.children) {
      const std::size_t member = members.emplace_back(index_of(name.text, name.where));
      if (!zip_leaders_.emplace(member, members.front()).second)
        diagnostics_.fail(name.where,
                          in_quotes(name.text) + " is zipped twice; put all that move together in one list");
      columns.push_back(column_of(definitions_[member], name));
      if (columns.back().size() != columns.front().size()) {
        diagnostics_.fail(name.where,
                          fmt::format("{} has {} and {} has {}; zipped lists must be equally long",
                                      in_quotes(group.children.front().text),
                                      count_with_noun(std::ssize(columns.front()), "value"),
                                      in_quotes(name.text), columns.back().size()));
      }
    }
    std::set<std::vector<std::int64_t>> seen;
    for (std::size_t row = 0; row < columns.front().size(); ++row) {
      std::vector<std::int64_t> choices(columns.size());
      std::ranges::transform(columns, choices.begin(), [&](const auto& column) { return column[row]; });
      if (!seen.insert(choices).second) {
        diagnostics_.warn(
            group.where,
            fmt::format("the values at position {} of these lists repeat earlier ones, and run once",
                        row + 1));
        continue;
      }
      for (std::size_t i = 0; i < members.size(); ++i)
        definitions_[members[i]].parameter.zipped.push_back(choices[i]);
    }
  }

  // The index of the choice for each value that the file lists, with duplicates kept.
  std::vector<std::int64_t> column_of(const ParameterDefinition& definition, const Node& name) const {
    const Parameter& parameter = definition.parameter;
    if (parameter.distribution || !parameter.probabilities.empty())
      diagnostics_.fail(name.where, in_quotes(name.text) +
                                        " is drawn at random, so it cannot be zipped; list its values alone");
    if (std::max(definition.listed.size(), static_cast<std::size_t>(parameter.choices.size())) >
        kMaxZippedValues)
      diagnostics_.fail(name.where, fmt::format("{} has more than the limit of {} values for 'zip'",
                                                in_quotes(name.text), kMaxZippedValues));
    if (!definition.listed.empty()) return definition.listed;
    std::vector<std::int64_t> column(static_cast<std::size_t>(parameter.choices.size()));
    for (std::int64_t index = 0; std::int64_t & choice : column) choice = index++;
    return column;
  }

  void add_axes() {
    std::map<std::size_t, std::size_t> axis_of_leader;
    for (std::size_t i = 0; i < definitions_.size(); ++i) {
      std::optional<std::size_t> axis;
      if (const auto leader = zip_leaders_.find(i); leader != zip_leaders_.end()) {
        const auto [entry, is_first] = axis_of_leader.emplace(leader->second, space_.axes().size());
        if (!is_first) axis = entry->second;
      } else {
        for (const auto& [where, message] : definitions_[i].duplicate_warnings)
          diagnostics_.warn(where, message);
      }
      if (!space_.add(definitions_[i].parameter, axis) && is_grid_) {
        diagnostics_.fail(
            definitions_[i].where,
            fmt::format(
                "with {} the grid exceeds the limit of 2^63 - 1 points; hold some parameters constant, or "
                "set 'method: bayes'",
                in_quotes(definitions_[i].parameter.name)));
      }
    }
  }

  // Reads one value or a list of values. One that the parameter never takes gets only a warning, so that the
  // user can shorten the parameter's list without editing the rules.
  AxisMatch read_match(const Node& entry, const std::string& sibling) const {
    const std::size_t index = index_of(entry.key, entry.key_where, sibling);
    const Parameter& parameter = definitions_[index].parameter;
    if (parameter.is_continuous())
      diagnostics_.fail(
          entry.key_where,
          in_quotes(entry.key) + " is continuous, so no value of it can be matched; list its values");
    if (entry.kind == Node::Kind::kMap && !parameter.choices.index_of(entry.value()))
      diagnostics_.fail(entry.where, "a range cannot be matched; list the values, as in [2, 3, 4]");
    const bool is_several = entry.kind == Node::Kind::kList && !parameter.choices.index_of(entry.value());
    std::set<std::int64_t> choices;
    for (const Node& item : is_several ? entry.children : std::vector{entry}) {
      if (const auto choice = parameter.choices.index_of(item.value())) {
        choices.insert(*choice);
        continue;
      }
      std::vector<std::string> known;
      for (std::int64_t i = 0; i < std::min<std::int64_t>(parameter.choices.size(), 100); ++i)
        known.push_back(parameter.choices.at(i).argument());
      diagnostics_.warn(item.where,
                        fmt::format("{} is never {}, so this matches nothing{}", in_quotes(entry.key),
                                    in_quotes(item.value().argument()),
                                    item.value().is_number() ? "" : did_you_mean(item.text, known)));
    }
    AxisMatch match{space_.axis_of(index)};
    if (parameter.zipped.empty()) match.indices.assign(choices.begin(), choices.end());
    for (std::int64_t row = 0; row < std::ssize(parameter.zipped); ++row) {
      if (choices.contains(parameter.choice_at(row))) match.indices.push_back(row);
    }
    return match;
  }

  PointPattern read_pattern(const Node& map, const std::string& hint, const std::string& sibling = "") const {
    if (map.kind != Node::Kind::kMap || map.children.empty()) diagnostics_.fail(map.where, hint);
    PointPattern pattern;
    for (const Node& entry : map.children) pattern.push_back(read_match(entry, sibling));
    return pattern;
  }

  void read_conditions() {
    const auto text_of = [](const ParameterDefinition& definition) {
      std::string text;
      for (const Node* when : definition.conditions) text += when->value().identity();
      return text;
    };
    for (std::size_t i = 0; i < definitions_.size(); ++i) {
      const ParameterDefinition& definition = definitions_[i];
      const std::string name = in_quotes(definition.parameter.name);
      const std::size_t first = space_.axes()[space_.axis_of(i)].members.front();
      if (text_of(definition) != text_of(definitions_[first])) {
        diagnostics_.fail(definition.where, fmt::format("{} is zipped with {}, so give both the same 'when'",
                                                        name, in_quotes(definitions_[first].parameter.name)));
      }
      if (first != i || definition.conditions.empty()) continue;
      PointPattern pattern;
      for (const Node* when : definition.conditions) {
        std::ranges::move(
            read_pattern(*when, "'when' is a map of parameters to their values, as in {optimizer: [sgd]}",
                         definition.parameter.path.empty() ? "" : definition.parameter.name),
            std::back_inserter(pattern));
      }
      if (!rules_.add_condition(space_.axis_of(i), std::move(pattern))) {
        diagnostics_.fail(definition.conditions.back()->key_where,
                          fmt::format("this makes a cycle: whether {0} exists would depend on {0} itself; "
                                      "remove one 'when' of the cycle",
                                      name));
      }
    }
  }

  void read_exclusions() {
    const Node* exclude = root_.find_non_null("exclude");
    if (exclude == nullptr) return;
    if (exclude->children.size() > kMaxExclusions)
      fail_expecting(*exclude, fmt::format("a list of at most {}", kMaxExclusions), diagnostics_);
    std::vector<Node> texts;
    for (Node entry : exclude->kind == Node::Kind::kList ? exclude->children : std::vector{*exclude}) {
      entry.key = exclude->key;
      if (entry.kind == Node::Kind::kScalar) {
        texts.push_back(std::move(entry));
      } else {
        rules_.add_exclusion(read_pattern(
            entry,
            "'exclude' is a list of maps or of SQL, as in [{units: 512, dropout: 0.1}, \"lr > 0.1\"]"));
      }
    }
    for (ExclusionTest& test : read_exclusion_tests(texts, space_, is_grid_, diagnostics_))
      rules_.add_exclusion(std::move(test));
  }

  const Node& root_;
  bool is_grid_;
  Diagnostics& diagnostics_;
  std::vector<ParameterDefinition> definitions_;
  std::map<std::size_t, std::size_t> zip_leaders_;  // for each zipped parameter, the first of its list
  Space space_;
  SpaceRules rules_;
};

}  // namespace

Space read_space(const Node& root, bool is_grid, Diagnostics& diagnostics) {
  return SpaceReader(root, is_grid, diagnostics).read();
}

}  // namespace sweep
