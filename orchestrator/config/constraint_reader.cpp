#include "orchestrator/config/constraint_reader.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/config/scalars.h"
#include "orchestrator/config/sql_condition.h"
#include "orchestrator/config/sql_formula.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxNamesInConstraint = 50;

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
  check_sql_condition(entry, diagnostics);
  if (names.empty())
    diagnostics.fail(entry.where, fmt::format("this constraint names no figure; {}", kUsual));
  constraint.excess = compile_excess(text, names);
  return constraint;
}

}  // namespace

std::vector<ResultConstraint> read_constraints(const Node& constraints, Diagnostics& diagnostics) {
  const bool is_list = constraints.kind == Node::Kind::kList;
  if (is_list && constraints.children.size() > kMaxSqlConditions)
    fail_expecting(constraints, fmt::format("a list of at most {}", kMaxSqlConditions), diagnostics);
  std::vector<ResultConstraint> read;
  for (Node entry : is_list ? constraints.children : std::vector{constraints}) {
    entry.key = constraints.key;
    read.push_back(read_constraint(entry, diagnostics));
  }
  return read;
}

}  // namespace sweep
