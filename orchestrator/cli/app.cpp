#include "orchestrator/cli/app.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/cli/command.h"

namespace sweep {
namespace {

constexpr std::array kCommands = {
    make_init_command,   make_plan_command,   make_read_command,   make_run_command,
    make_resume_command, make_stop_command,   make_list_command,   make_status_command,
    make_top_command,    make_show_command,   make_logs_command,   make_rerun_command,
    make_query_command,  make_export_command, make_doctor_command, make_importance_command,
    make_report_command, make_serve_command,  make_delete_command, make_schema_command};

constexpr const char* kFooter = R"(To begin:
  sweep init && sweep run sweep.yaml

`sweep COMMAND --help` shows a command's options, with examples.
Exit status: 0 done; 1 a trial failed; 2 a wrong call, file or query;
3 the disk, a lock, the database or Slurm; 128 + the signal when interrupted.)";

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
  const bool is_positional = !option.names.starts_with('-');
  if (!is_positional) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  const bool is_plain = std::holds_alternative<std::string*>(option.target) ||
                        std::holds_alternative<std::int64_t*>(option.target);
  added->required(is_positional && is_plain);
}

void add_common_options(CLI::App& app, CommonOptions& common) {
  add_option(app, {"--db", "FILE", "The database (else $SWEEP_DB, else ./sweeps.db)", &common.db});
  add_option(app, {"--sweep", "NAME", "The sweep (else the file's own, or the one run last)", &common.sweep});
}

Format format_named(const std::string& name) {
  if (name == "table") return Format::kTable;
  if (name == "json") return Format::kJson;
  if (name == "csv") return Format::kCsv;
  throw UsageError(fmt::format("--format is table, json or csv, not {}", in_quotes(name)));
}

std::string explain_parse_error(const CLI::App& app, const CLI::ParseError& error) {
  const bool has_command = !app.get_subcommands().empty();
  const CLI::App& chosen = has_command ? *app.get_subcommands().front() : app;
  const std::string help = fmt::format("see `sweep {}--help`", has_command ? chosen.get_name() + " " : "");
  const Texts unknown = app.remaining(true);
  if (unknown.empty()) return fmt::format("{}; {}", error.what(), help);

  const std::string word(split(unknown.front(), '=').front());
  Texts known;
  for (const CLI::App* command : chosen.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : chosen.get_options()) known.push_back(option->get_name());
  const std::string hint = has_command && !word.starts_with('-') ? "" : suggestion(word, known);
  const char* problem = word.starts_with('-') ? "unknown option"
                        : has_command         ? "unexpected argument"
                                              : "unknown command";
  return fmt::format("{} {}{}", problem, in_quotes(word), hint.empty() ? "; " + help : hint);
}

int dispatch(int argc, char** argv) {
  CLI::App app(
      "Runs each trial of a hyperparameter sweep in a fresh process, and keeps every epoch in SQLite.",
      "sweep");
  app.set_version_flag("--version", "cleansweep " CLEANSWEEP_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(26);
  CommonOptions common;
  std::optional<std::string> format;
  add_common_options(app, common);

  std::map<const CLI::App*, std::unique_ptr<Command>> commands;
  for (const auto make_command : kCommands) {
    auto command = make_command();
    const Syntax syntax = command->syntax();
    CLI::App& parser = *app.add_subcommand(syntax.name, syntax.summary)
                            ->group("Commands")
                            ->footer("Examples:\n" + syntax.examples);
    for (const Option& option : syntax.options) add_option(parser, option);
    add_common_options(parser, common);
    if (syntax.prints_data) add_option(parser, {"--format", "FORMAT", "table, json or csv", &format});
    commands[&parser] = std::move(command);
  }
  app.footer(kFooter);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(explain_parse_error(app, error));
  }
  if (app.get_subcommands().empty()) {
    say(std::string(trim(app.help())));
    return kWrongUse;
  }
  if (format) common.format = format_named(*format);
  return commands.at(app.get_subcommands().front())->run(common);
}

}  // namespace

int run_command_line(int argc, char** argv) {
  try {
    const int status = dispatch(argc, argv);
    if (std::fflush(stdout) != 0 && status == kDone) throw_system_error("cannot write the output");
    return status;
  } catch (const LocatedError& error) {
    say(error.what());
    return kWrongUse;
  } catch (const UsageError& error) {
    say(fmt::format("sweep: {}", error.what()));
    return kWrongUse;
  } catch (const std::exception& error) {
    say(fmt::format("sweep: {}", error.what()));
    return kEnvironmentFault;
  }
}

}  // namespace sweep
