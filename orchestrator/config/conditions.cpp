#include "orchestrator/config/conditions.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/scalars.h"
#include "orchestrator/config/sql_formula.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxConditions = 20;
constexpr std::size_t kMaxNamesInConstraint = 50;
constexpr double kMaxCountedCombinations = 100'000;

// SQL reads `1 < x < 5` as `(1 < x) < 5`, which is always true.
void refuse_chained_comparison(const Node& entry, const Diagnostics& diagnostics) {
  static const RE2 kQuoted(R"('[^']*'|"[^"]*"|<>|<<|>>|->>?)");
  static const RE2 kSeparator(R"((?i)\b(and|or|when|then|else)\b|,)");
  static const RE2 kGroup(R"(\(([^()]*)\))");
  static const RE2 kChain(R"([<>][^;]*[<>])");
  std::string text = entry.text;
  RE2::GlobalReplace(&text, kQuoted, "x");
  RE2::GlobalReplace(&text, kSeparator, ";");
  std::string groups;
  for (std::string inner; RE2::PartialMatch(text, kGroup, &inner); RE2::Replace(&text, kGroup, "x"))
    groups += ";" + inner;
  if (RE2::PartialMatch(text + groups, kChain))
    diagnostics.fail(entry.where,
                     "SQL cannot chain comparisons; write \"x BETWEEN 1 AND 5\", or join two with AND");
}

void add_axes_read_by(const Formula& formula, const Space& space, std::set<std::size_t>& axes) {
  for (std::size_t i = 0; i < space.parameters().size(); ++i) {
    const Parameter& parameter = space.parameters()[i];
    if (std::ranges::count(formula.inputs(), parameter.name) == 0) continue;
    if (axes.insert(space.axis_of(i)).second && parameter.formula)
      add_axes_read_by(*parameter.formula, space, axes);
  }
}

double count_combinations(const Space& space, const std::set<std::size_t>& axes) {
  double count = 1;
  for (const std::size_t index : axes) {
    const Axis& axis = space.axes()[index];
    count *=
        space.parameters()[axis.members.front()].is_continuous() ? HUGE_VAL : static_cast<double>(axis.size);
  }
  return count;
}

std::shared_ptr<const Formula> read_exclusion_formula(const Node& entry, const Space& space,
                                                      const Diagnostics& diagnostics) {
  const std::string text = read_formula_text(entry, diagnostics);
  const Fields example = space.flatten(space.example());
  const std::vector<std::string> names = names_for_sql(example);
  std::shared_ptr<const Formula> formula;
  try {
    formula = compile_formula(text, names);
  } catch (const FormulaError& error) {
    diagnostics.fail(
        entry.where,
        fmt::format(
            "cannot read this exclusion: {}{}", printable(error.what()),
            hint_for_formula(error, text, names,
                             "it is SQL, as in \"units * layers > 4096\", or a map, as in {units: 512}",
                             "text goes in 'single quotes', and a limit on a result goes in 'constraints'")));
  }
  refuse_chained_comparison(entry, diagnostics);
  if (formula->inputs().empty())
    diagnostics.fail(entry.where,
                     "this exclusion names no parameter; write one such as \"units * layers > 4096\"");
  for (const std::string& name : formula->inputs()) {
    if (has_trial_macros(field(example, name)))
      diagnostics.fail(entry.where, in_quotes(name) + " holds a macro, whose value comes too late to test");
  }
  return formula;
}

// Which metrics there will be is not known yet, so each name that SQLite misses is taken for one.
std::shared_ptr<const Formula> compile_with_any_names(const std::string& text,
                                                      std::vector<std::string>& names) {
  for (;;) {
    try {
      return compile_formula(text, names);
    } catch (const FormulaError& error) {
      const auto name = error.unknown_name();
      if (!name || std::ranges::count(names, *name) > 0 || names.size() == kMaxNamesInConstraint) throw;
      names.push_back(*name);
    }
  }
}

std::shared_ptr<const Formula> compile_excess(const std::string& text,
                                              const std::vector<std::string>& names) {
  static const RE2 kComparison(R"(([^<>=!]+)([<>])=?([^<>=!]+))");
  static const RE2 kLogic(R"((?i)\b(and|or|not|case)\b)");
  std::string left;
  std::string sign;
  std::string right;
  if (!RE2::FullMatch(text, kComparison, &left, &sign, &right) || RE2::PartialMatch(text, kLogic))
    return nullptr;
  if (std::ranges::count(left, '(') != std::ranges::count(left, ')')) return nullptr;
  if (sign == ">") std::swap(left, right);
  try {
    return compile_formula(fmt::format("({}\n) - ({}\n)", left, right), names);
  } catch (const FormulaError&) {
    return nullptr;  // the comparison is inside a text
  }
}

ResultConstraint read_constraint(const Node& entry, const Diagnostics& diagnostics) {
  constexpr const char* kUsual = "it is SQL, as in \"latency_ms <= 5\"";
  if (entry.kind != Node::Kind::kScalar)
    diagnostics.fail(entry.where, fmt::format("cannot read this constraint; {}", kUsual));
  const std::string text = read_formula_text(entry, diagnostics);
  std::vector<std::string> names;
  ResultConstraint constraint;
  try {
    constraint.condition = compile_with_any_names(text, names);
  } catch (const FormulaError& error) {
    diagnostics.fail(entry.where,
                     fmt::format("cannot read this constraint: {}{}", printable(error.what()),
                                 hint_for_formula(error, text, names, kUsual, "it names too many figures")));
  }
  refuse_chained_comparison(entry, diagnostics);
  if (names.empty())
    diagnostics.fail(entry.where, fmt::format("this constraint names no figure; {}", kUsual));
  constraint.excess = compile_excess(text, names);
  return constraint;
}

}  // namespace

std::vector<ExclusionTest> read_exclusion_tests(const std::vector<Node>& entries, const Space& space,
                                                bool is_grid, Diagnostics& diagnostics) {
  if (entries.empty()) return {};
  if (entries.size() > kMaxConditions)
    diagnostics.fail(entries[kMaxConditions].where,
                     fmt::format("'exclude' takes at most {} texts; join some with OR", kMaxConditions));
  const auto copy = std::make_shared<const Space>(space);
  std::vector<ExclusionTest> tests;
  std::set<std::size_t> counted_axes;
  for (const Node& entry : entries) {
    ExclusionTest& test = tests.emplace_back();
    test.formula = read_exclusion_formula(entry, space, diagnostics);
    std::set<std::size_t> axes;
    add_axes_read_by(*test.formula, space, axes);
    test.axes.assign(axes.begin(), axes.end());
    test.holds = [copy, formula = test.formula, axes](const Coordinates& coordinates) {
      Coordinates read(coordinates.size(), {Coordinate::kAbsent});
      for (const std::size_t axis : axes) read[axis] = coordinates[axis];
      return formula->holds_for(copy->point_at(read));
    };
    axes.insert(counted_axes.begin(), counted_axes.end());
    test.is_counted = count_combinations(space, axes) <= kMaxCountedCombinations;
    if (test.is_counted) {
      counted_axes = std::move(axes);
    } else if (is_grid) {
      diagnostics.fail(
          entry.where,
          fmt::format("in a grid, the parameters that the texts of 'exclude' name may have at most {} "
                      "combinations; use fewer values, or another 'method'",
                      format_count(static_cast<std::int64_t>(kMaxCountedCombinations))));
    }
  }
  return tests;
}

std::vector<ResultConstraint> read_constraints(const Node& constraints, Diagnostics& diagnostics) {
  const bool is_list = constraints.kind == Node::Kind::kList;
  if (is_list && constraints.children.size() > kMaxConditions)
    fail_expecting(constraints, fmt::format("a list of at most {}", kMaxConditions), diagnostics);
  std::vector<ResultConstraint> read;
  for (Node entry : is_list ? constraints.children : std::vector{constraints}) {
    entry.key = constraints.key;
    read.push_back(read_constraint(entry, diagnostics));
  }
  return read;
}

}  // namespace sweep
