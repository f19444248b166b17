#include "orchestrator/config/exclusion_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/config/macros.h"
#include "orchestrator/config/sql_condition.h"
#include "orchestrator/config/sql_formula.h"

namespace sweep {
namespace {

constexpr double kMaxCountedCombinations = 100'000;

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
  const auto is_text = [&](const std::string& name) {
    return field(example, name).kind() == Value::Kind::kText;
  };
  check_sql_condition(entry, diagnostics, std::ranges::any_of(formula->inputs(), is_text));
  if (formula->inputs().empty())
    diagnostics.fail(entry.where,
                     "this exclusion names no parameter; write one such as \"units * layers > 4096\"");
  for (const std::string& name : formula->inputs()) {
    if (has_trial_macros(field(example, name)))
      diagnostics.fail(entry.where, in_quotes(name) + " holds a macro, whose value comes too late to test");
  }
  return formula;
}

// Tries every combination of the test's axes.
bool matches_any_point(const ExclusionTest& test, const Space& space) {
  Coordinates coordinates(space.axes().size());
  while (!test.holds(coordinates)) {
    const auto advance = [&](std::size_t axis) {
      std::int64_t& index = coordinates[axis].index;
      index = (index + 1) % space.axes()[axis].size;
      return index != 0;
    };
    if (std::ranges::none_of(test.axes, advance)) return false;
  }
  return true;
}

}  // namespace

std::vector<ExclusionTest> read_exclusion_tests(const std::vector<Node>& entries, const Space& space,
                                                bool is_grid, Diagnostics& diagnostics) {
  if (entries.empty()) return {};
  if (entries.size() > kMaxSqlConditions)
    diagnostics.fail(entries[kMaxSqlConditions].where,
                     fmt::format("'exclude' takes at most {} texts; join some with OR", kMaxSqlConditions));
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
      // An absent parameter is NULL, which the combinations do not show.
      if (lowercase(entry.text).find("null") == std::string::npos && !matches_any_point(test, space))
        diagnostics.warn(
            entry.where,
            "this matches no point. Text is compared exactly, and numbers and booleans go without quotes");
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

}  // namespace sweep
