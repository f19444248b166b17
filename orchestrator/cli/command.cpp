#include "orchestrator/cli/command.h"

#include "orchestrator/base/environment.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"

namespace sweep {

fs::path CommonOptions::database() const {
  if (db && db->empty()) throw UsageError("--db is empty; give it a file's name");
  const std::string from_environment = environment_variable("SWEEP_DB").value_or("");
  return db.value_or(from_environment.empty() ? "sweeps.db" : from_environment);
}

std::string CommonOptions::suggest(const std::string& command) const {
  return "sweep " + command + (db ? " --db " + shell_word(*db) : "") +
         (sweep ? " --sweep " + shell_word(*sweep) : "");
}

Goal parse_goal(std::string_view word) {
  if (word == name_of(Goal::kMinimize)) return Goal::kMinimize;
  if (word == name_of(Goal::kMaximize)) return Goal::kMaximize;
  throw UsageError("--goal is minimize or maximize, not " + in_quotes(word));
}

}  // namespace sweep
