#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/parameter.h"

namespace sweep {

// SQLite's complaint about a formula.
struct FormulaError : std::runtime_error {
  using std::runtime_error::runtime_error;

  std::optional<std::string> unknown_name() const;
};

// Fails if the text is too long.
std::string read_formula_text(const Node& node, const Diagnostics& diagnostics);

// Compiles an SQL expression that may use these names. Throws FormulaError.
std::shared_ptr<const Formula> compile_formula(const std::string& text,
                                               const std::vector<std::string>& names);

// SQL ignores letter case, so it cannot tell `N` from `n`. Such names are left out.
std::vector<std::string> names_for_sql(const Fields& point);

// The mend, if the mistake is one that any formula can have. Otherwise `usual` for a mistake of syntax, or
// `for_unknown_name`.
std::string hint_for_formula(const FormulaError& error, const std::string& text,
                             const std::vector<std::string>& names, const std::string& usual,
                             const std::string& for_unknown_name);

}  // namespace sweep
