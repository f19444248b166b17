#include "orchestrator/exec/local/template_request.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/config/macros.h"

namespace sweep {
namespace {

bool differs_between_trials(const std::string& word, const Space& space) {
  return std::ranges::any_of(macros_in(word), [&](const std::string& macro) {
    const auto parameter = parameter_of_macro(macro, space.names());
    if (!parameter) return macro.starts_with("args") || macro.starts_with("trial") || macro == "port";
    const auto found = std::ranges::find(space.parameters(), *parameter, &Parameter::name);
    if (found == space.parameters().end()) return true;  // a group of nested ones
    return found->varies() || found->formula || has_trial_macros(found->example()) ||
           space.rules().is_conditional(
               space.axis_of(static_cast<std::size_t>(found - space.parameters().begin())));
  });
}

}  // namespace

std::string why_cannot_preload(const LoadedSweep& sweep) {
  const Program& program = sweep.program;
  if (!program.python_script_word) return "the command does not run a .py file through Python";
  bool runs_python = false;
  for (std::size_t i = 0; i < *program.python_script_word; ++i) {
    const std::string& word = program.command[i];
    if (differs_between_trials(word, sweep.spec.space))
      return fmt::format("{}, before the script, differs between trials", in_quotes(word));
    if (word == "-m" || word == "-c") return fmt::format("Python's {} starts the script", word);
    if (!word.starts_with('-'))
      runs_python = word == "${interpreter}" || word == "run" ||
                    fs::path(word).filename().string().starts_with("python");
  }
  return runs_python ? "" : "something other than Python itself starts the script";
}

SpawnRequest template_request(const LoadedSweep& sweep, const Invocation& first, const PythonFiles& python) {
  const SweepSpec& spec = sweep.spec;
  SpawnRequest request = first.request;
  std::vector<std::string> per_trial = {"SWEEP_TRIAL",  "SWEEP_ATTEMPT",   "SWEEP_REPEAT",     "SWEEP_SEED",
                                        "SWEEP_PARAMS", "SWEEP_TRIAL_DIR", "SWEEP_CONFIG_FILE"};
  for (const auto& [name, text] : spec.env) {
    if (differs_between_trials(text, spec.space)) per_trial.push_back(name);
  }
  for (const std::string& name : per_trial) request.variables.erase(name);
  request.variables["PWD"] = request.cwd = spec.workdir;

  const Fields setup = {{"script", sweep.program.script.value_or("").string()},
                        {"script_index", static_cast<std::int64_t>(first.script_index)},
                        {"modules", spec.preload},
                        {"per_trial", per_trial}};
  request.arguments.resize(first.interpreter_words);
  request.arguments.insert(request.arguments.end(), {python.trial_template().string(), Value(setup).json()});
  return request;
}

}  // namespace sweep
