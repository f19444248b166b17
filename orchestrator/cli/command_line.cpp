#include "orchestrator/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/cli/commands.h"

namespace sweep {
namespace {

constexpr const char* kFooter = R"(To begin:
  sweep init && sweep run sweep.yaml

`sweep COMMAND --help` shows a command's options, with examples.
Exit status: )";

using Texts = std::vector<std::string>;

void assign(const Option& option, const Texts& words) {
  const auto number = [&] {
    const auto parsed = parse_integer(words.back());
    if (!parsed || *parsed < 0)
      throw UsageError(
          fmt::format("{} takes a whole number from 0 up, not {}", option.names, in_quotes(words.back())));
    return *parsed;
  };
  std::visit(
      [&]<typename Target>(Target* target) {
        if constexpr (std::is_same_v<Target, Texts>) {
          *target = words;
        } else if constexpr (std::is_assignable_v<Target&, std::string>) {
          *target = words.back();
        } else if constexpr (!std::is_same_v<Target, bool>) {
          *target = number();
        }
      },
      option.target);
}

void add_option(CLI::App& app, const Option& option) {
  if (auto* const* flag = std::get_if<bool*>(&option.target)) {
    app.add_flag(option.names, **flag, option.help);
    return;
  }
  CLI::Option* added = app.add_option(
      option.names,
      [option](const Texts& words) {
        assign(option, words);
        return true;
      },
      option.help);
  added->type_name(option.value_name);
  if (!option.is_positional()) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.is_positional() && std::holds_alternative<Texts*>(option.target))
    added->expected(0, -1)->allow_extra_args();
  added->required(option.is_required());
}

Format format_named(const std::string& name) {
  if (name == "table") return Format::kTable;
  if (name == "json") return Format::kJson;
  if (name == "csv") return Format::kCsv;
  if (name == "markdown") return Format::kMarkdown;
  if (name == "latex") return Format::kLatex;
  throw UsageError(fmt::format("--format is table, json, csv, markdown or latex, not {}", in_quotes(name)));
}

std::string explain_parse_error(const CLI::App& app, const CLI::ParseError& error) {
  const bool has_command = !app.get_subcommands().empty();
  const CLI::App& chosen = has_command ? *app.get_subcommands().front() : app;
  std::string help = fmt::format("see `sweep {}--help`", has_command ? chosen.get_name() + " " : "");
  const Texts unknown = app.remaining(true);
  if (unknown.empty()) return fmt::format("{}; {}", error.what(), help);

  const std::string word(split(unknown.front(), '=').front());
  if (word == "--format") return "--format goes after a command that prints data; " + help;
  if (word == "help" && !has_command) return help;
  Texts known;
  for (const CLI::App* command : chosen.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : chosen.get_options()) known.push_back(option->get_name());
  const std::string hint = has_command && !word.starts_with('-') ? "" : did_you_mean(word, known);
  const char* problem = word.starts_with('-') ? "unknown option"
                        : has_command         ? "unexpected argument"
                                              : "unknown command";
  return fmt::format("{} {}{}", problem, in_quotes(word), hint.empty() ? "; " + help : hint);
}

// Where the line of a command that has `kCommandWords` stops being ours: at "--", or else at the second word
// that is no option or option's value. Returns `argc` for any other command.
int end_of_own_words(int argc, char** argv, const std::string& command) {
  bool has_command = false;
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (has_command && (word == "--" || !word.starts_with('-'))) return i;
    if (word == "--db" || word == "--sweep" || word == "--set") ++i;
    if (word.starts_with('-')) continue;
    if (word != command) break;
    has_command = true;
  }
  return argc;
}

int dispatch(int argc, char** argv) {
  CLI::App app(kPurpose, "sweep");
  app.set_version_flag("--version", std::string(version()));
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(26);
  CommonOptions common;
  for (const Option& option : common_options(common, false)) add_option(app, option);

  std::map<const CLI::App*, std::unique_ptr<Command>> commands;
  for (auto& command : all_commands()) {
    const Syntax syntax = command->syntax();
    CLI::App& parser = *app.add_subcommand(syntax.name, syntax.summary)->group("Commands");
    for (const Option& option : syntax.options) {
      add_option(parser, option);
      const int end = option.names == kCommandWords ? end_of_own_words(argc, argv, syntax.name) : argc;
      if (end == argc) continue;
      assign(option, {argv + end + (std::string_view(argv[end]) == "--" ? 1 : 0), argv + argc});
      argc = end;
    }
    for (const Option& option : common_options(common, syntax.prints_data)) add_option(parser, option);
    commands[&parser] = std::move(command);
  }
  // Not as CLI11's footers, whose lines its newer versions run together.
  const auto help = [&] {
    const auto chosen = app.get_subcommands();
    return fmt::format("{}\n\n{}", trim(app.help()),
                       chosen.empty() ? std::string(kFooter) + kExitStatuses
                                      : "Examples:\n" + commands.at(chosen.front())->syntax().examples);
  };

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}\n", help());
    return kDone;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(explain_parse_error(app, error));
  }
  if (app.get_subcommands().empty()) {
    say(help());
    return kUsageError;
  }
  if (common.format_name) common.format = format_named(*common.format_name);
  return commands.at(app.get_subcommands().front())->run(common);
}

}  // namespace

int report_error(const std::exception& error) {
  say("sweep: " + describe_error(error));
  return is_internal_error(error) ? kInternalError : kEnvironmentError;
}

int run_command_line(int argc, char** argv) {
  try {
    const int status = dispatch(argc, argv);
    if (std::fflush(stdout) != 0 && status == kDone) throw_system_error("cannot write the output");
    return status;
  } catch (const LocatedError& error) {
    say(error.what());
    return kUsageError;
  } catch (const UsageError& error) {
    say(fmt::format("sweep: {}", error.what()));
    return kUsageError;
  } catch (const std::exception& error) {
    return report_error(error);
  }
}

}  // namespace sweep
