#include "orchestrator/cli/completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/app/this_host.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/commands.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/plots/sweep_plots.h"

namespace sweep {
namespace {

const std::map<std::string_view, std::string_view> kShellScripts = {
#include "completions.inc"
};

const Option* option_named(const std::vector<Option>& options, std::string_view name) {
  const auto found = std::ranges::find_if(options, [&](const Option& option) {
    return !option.is_positional() && std::ranges::count(split(option.names, ','), name) > 0;
  });
  return found == options.end() ? nullptr : &*found;
}

// Returns nothing if the value is a path. If the database cannot be read, the list is empty and no error is
// shown.
std::optional<std::vector<std::string>> values_for(std::string_view kind, const CommonOptions& common) try {
  std::vector<std::string> values;
  if (kind == "FILE" || kind == "DIR" || kind == "LOG" || kind == "SCRIPT" || kind == kCommandWords)
    return std::nullopt;
  if (kind == "FORMAT") values = {"table", "json", "csv", "markdown", "latex"};
  if (kind == "GOAL") values = {"minimize", "maximize"};
  if (kind == "KIND") values = plot_kinds();
  if (kind == "SHELL") values = {"bash", "zsh", "fish"};
  if (kind == "X,Y") {
    read_sweep(common, [&](const SweepReader& reader) {
      values = reader.metric_names();
      for (const StoredParameter& parameter : reader.parameters()) values.push_back(parameter.name);
    });
  }
  if (kind == "METRIC" || kind == "A,B") {
    read_sweep(common, [&](const SweepReader& reader) { values = reader.metric_names(); });
    values.emplace_back("seconds");
  }
  if (kind == "NAME") {
    Database database = open_database(common.database(), Database::Access::kRead);
    for (const StoredSweep& sweep : list_sweeps(database)) values.push_back(sweep.name);
  }
  return values;
} catch (const std::runtime_error&) {
  return std::vector<std::string>();
}

class Completer {
 public:
  explicit Completer(std::string typed) : typed_(std::move(typed)) {}

  void read(std::string_view word) {
    if (awaited_ != nullptr) {
      if (awaited_->names == "--db") common_.db = word;
      if (awaited_->names == "--sweep") common_.sweep = word;
      awaited_ = nullptr;
    } else if (word.starts_with('-')) {
      const auto sign = word.find('=');
      const Option* option = option_named(options_, word.substr(0, sign));
      if (option != nullptr && !option->value_name.empty()) awaited_ = option;
      if (awaited_ != nullptr && sign != std::string_view::npos) read(word.substr(sign + 1));
    } else if (std::exchange(has_command_, true)) {
      has_argument_ = true;
    } else {
      choose_command(word);
    }
  }

  int finish() {
    if (const auto sign = typed_.find('=');
        awaited_ == nullptr && typed_.starts_with("--") && sign != std::string::npos) {
      read(typed_.substr(0, sign));
      return awaited_ == nullptr ? 0 : offer_values(awaited_->value_name, typed_.substr(0, sign + 1));
    }
    if (awaited_ != nullptr) return offer_values(awaited_->value_name);
    if (!has_command_ && !typed_.starts_with('-')) {
      for (const auto& command : commands_) offer(command->syntax().name, command->syntax().summary);
      return 0;
    }
    if (options_.front().names == kCommandWords && has_argument_) return offer_values(kCommandWords);
    if (options_.front().is_positional() && !has_argument_ && !typed_.starts_with('-'))
      return offer_values(options_.front().names);
    for (const Option& option : options_) {
      if (!option.is_positional()) offer(std::string(split(option.names, ',').back()), option.help);
    }
    offer("--help", "Show the options, with examples");
    return 0;
  }

 private:
  void choose_command(std::string_view name) {
    for (const auto& command : commands_) {
      const Syntax syntax = command->syntax();
      if (syntax.name != name) continue;
      options_ = common_options(common_, syntax.prints_data);
      options_.insert(options_.begin(), syntax.options.begin(), syntax.options.end());
    }
  }

  int offer_values(std::string_view kind, std::string start = "") const {
    if (const auto comma = typed_.rfind(','); comma != std::string::npos) start = typed_.substr(0, comma + 1);
    const auto values = values_for(kind, common_);
    if (!values) return 1;
    for (const std::string& value : *values) offer(start + value, "");
    return 0;
  }

  void offer(const std::string& word, const std::string& description) const {
    if (word.starts_with(typed_))
      fmt::print("{}{}{}\n", printable(word), description.empty() ? "" : "\t", description);
  }

  std::string typed_;
  std::vector<std::unique_ptr<Command>> commands_ = all_commands();
  CommonOptions common_;
  std::vector<Option> options_ = common_options(common_, false);
  const Option* awaited_ = nullptr;  // its value comes next
  bool has_command_ = false;
  bool has_argument_ = false;
};

class CompletionCommand : public Command {
 public:
  Syntax syntax() override {
    return {"completion",
            "Print the script that makes a shell complete these commands",
            {{"SHELL", "", "bash, zsh or fish", &shell_}},
            "  sweep completion fish > ~/.config/fish/completions/sweep.fish\n"
            "  source <(sweep completion bash)  # in ~/.bashrc\n"
            "  source <(sweep completion zsh)   # in ~/.zshrc, after compinit"};
  }

  int run(const CommonOptions&) override {
    const auto script = kShellScripts.find("sweep." + shell_);
    if (script == kShellScripts.end())
      throw UsageError(fmt::format("the shell is bash, zsh or fish, not {}", in_quotes(shell_)));
    fmt::print("{}", script->second);
    return kDone;
  }

 private:
  std::string shell_;
};

}  // namespace

int print_completions(std::vector<std::string> words) {
  if (words.empty()) words.emplace_back();
  Completer completer(words.back());
  words.pop_back();
  for (const std::string& word : words) completer.read(word);
  return completer.finish();
}

std::unique_ptr<Command> make_completion_command() {
  return std::make_unique<CompletionCommand>();
}

}  // namespace sweep
