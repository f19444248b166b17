#include <fcntl.h>
#include <fmt/format.h>

#include "orchestrator/app/code_files.h"
#include "orchestrator/app/script_inspection.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/config/notebook.h"

namespace sweep {
namespace {

constexpr const char* kFile = "sweep.yaml";

constexpr std::string_view kForWorker =
    R"(# The built-in trainer. Put your own here, such as train.py: it gets --name=value for each
# parameter, and reports each epoch by printing a line such as
#   @sweep {"val_accuracy": 0.87, "loss": 0.41}
program: sweep-worker

metric: {name: val_accuracy, goal: maximize}

parameters:
  units: [16, 64, 128]                      # a list: each value in turn
  dropout: {min: 0.0, max: 0.4, step: 0.2}  # a range, with both ends
  layers: 2                                 # a constant
  epochs: 10
  data: spirals                             # generated; or fashion-mnist, or a CSV file
)";

constexpr std::string_view kForScript =
    R"(# It gets --name=value for each parameter, and reports each epoch by printing a line such as
#   @sweep {{"val_loss": 0.41}}
program: {}

# Which of the reported numbers ranks the trials:
# metric: {{name: val_loss, goal: minimize}}

# As it stands, this runs the program once. List its options here:
parameters:
#  units: [32, 64, 128]                      # a list: each value in turn
#  dropout: {{min: 0.1, max: 0.5, step: 0.1}}  # a range, with both ends
#  epochs: 10                                # a constant
)";

constexpr std::string_view kFurtherKeys = R"(
# early_terminate: auto  # stops the trials that cannot catch up
# jobs: 2                # trials at once
# gpus: 1                # a GPU of its own for each trial
# timeout: 2h            # for each attempt
# retries: 1             # extra attempts after a failure
# executor: slurm        # on a cluster's login node; or ray
)";

std::string metric_line(const std::optional<Objective>& objective) {
  if (!objective)
    return "# Which of the reported numbers ranks the trials:\n# metric: {name: val_loss, goal: minimize}\n";
  const bool is_plain =
      objective->name.find_first_not_of(
          "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_/.") == std::string::npos;
  return fmt::format("metric: {{name: {}, goal: {}}}\n",
                     is_plain ? objective->name : json_quote(objective->name), name_of(objective->goal));
}

// It is commented out if the code is too large to copy.
std::string snapshot_line(const std::string& script, const fs::path& workdir) {
  std::string line = "snapshot: true  # trials run from a copy of the code, so you can go on editing it\n";
  try {
    find_code_files({.spec = {.workdir = fs::canonical(workdir)},
                     .program = {.script = (fs::canonical(workdir) / script).lexically_normal(),
                                 .runs_notebook = is_notebook(script)}});
    return line;
  } catch (const UsageError&) {
    return "# " + line;
  }
}

std::string drafted_text(const std::string& script, const ScriptDraft& draft) {
  // Jupyter runs a notebook in its own folder, so its relative paths start there.
  const fs::path folder = is_notebook(script) ? fs::path(script).lexically_normal().parent_path() : "";
  const std::string program = folder.empty() ? script : fs::path(script).filename().string();
  return fmt::format(
      "# Drafted from the {}, which was read but not run. Turn any constant into a list to sweep it.\n"
      "program: {}\n{}{}{}\n{}\n{}",
      is_notebook(script) ? "notebook" : "script", json_quote(program),
      folder.empty() ? "" : "workdir: " + json_quote(folder.string()) + "\n", draft.settings,
      snapshot_line(program, folder.empty() ? "." : folder), metric_line(draft.objective), draft.parameters);
}

// Adds to `notes` what the user has to do about the file.
std::string text_for(const std::string& script, std::vector<std::string>& notes) {
  if (const std::string problem = is_notebook(script) ? read_notebook(script).problem : ""; !problem.empty())
    throw UsageError(printable(script) + problem);
  const ScriptDraft draft = script.ends_with(".py") || is_notebook(script)
                                ? draft_for_script(script)
                                : ScriptDraft{.problem = "only a Python script's options can be read"};
  if (!draft.problem.empty() && is_notebook(script)) throw UsageError(printable(draft.problem));
  if (!draft.problem.empty()) {
    notes.push_back(
        fmt::format("No parameters were drafted: {}.\nList them under 'parameters', as in 'lr: [0.1, 0.01]', "
                    "and name the figure to rank by under 'metric'.",
                    draft.problem));
    return fmt::format(kForScript, json_quote(script));
  }
  notes = draft.notes;
  if (!draft.objective)
    notes.emplace_back(
        "No metric was found in the script. `sweep check` lists those that it reports; set 'metric' to one.");
  return drafted_text(script, draft);
}

class InitCommand : public Command {
 public:
  Syntax syntax() override {
    return {"init",
            "Write a commented sweep.yaml that runs as it is",
            {{"SCRIPT", "", "Your program or notebook; Python's options or constants become the parameters",
              &script_}},
            "  sweep init\n"
            "  sweep init train.py\n"
            "  sweep init experiment.ipynb"};
  }

  int run(const CommonOptions&) override {
    if (script_ && !fs::is_regular_file(*script_)) {
      throw UsageError(fmt::format(
          "there is no file {}; name your training script, or nothing for an example", in_quotes(*script_)));
    }
    if (script_ && fs::path(*script_).extension() == ".csv") {
      throw UsageError(
          fmt::format("{} is data; run `sweep init`, then set 'data' and 'target' under 'parameters'",
                      in_quotes(*script_)));
    }
    std::vector<std::string> notes;
    const std::string body = script_ ? text_for(*script_, notes) : std::string(kForWorker);
    const Descriptor file = try_open(kFile, O_WRONLY | O_CREAT | O_EXCL);
    if (!file && errno == EEXIST)
      throw UsageError(fmt::format("{} is here already; edit it, or move it away first", kFile));
    if (!file || !try_write(file.get(), body + std::string(kFurtherKeys))) {
      const int error = errno;
      if (file) fs::remove(kFile);
      throw_system_error(fmt::format("cannot write {}", kFile), error);
    }
    for (const std::string& note : notes) say(note);
    say(
        fmt::format("Wrote {0}. Next:\n  sweep check {0}  # try two points for an epoch\n  sweep run {0}    "
                    "# run them all",
                    kFile));
    return kDone;
  }

 private:
  std::optional<std::string> script_;
};

}  // namespace

std::unique_ptr<Command> make_init_command() {
  return std::make_unique<InitCommand>();
}

}  // namespace sweep
