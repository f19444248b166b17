#include <fmt/format.h>

#include "orchestrator/base/text.h"
#include "orchestrator/cli/commands.h"

namespace sweep {
namespace {

std::string as_roff(std::string_view text) {
  std::string roff = "\\&";
  for (const char c : text) {
    roff += c == '\\'   ? "\\e"
            : c == '-'  ? "\\-"
            : c == '\'' ? "\\(aq"
            : c == '`'  ? "\\(dq"
            : c == '\n' ? "\n\\&"
                        : std::string(1, c);
  }
  return roff;
}

void print_entry(std::string_view term, std::string_view argument, std::string_view text) {
  fmt::print(".TP\n\\fB{}\\fR{}\n{}\n", as_roff(term),
             argument.empty() ? "" : " \\fI" + as_roff(argument) + "\\fR", as_roff(text));
}

void print_entries(const std::vector<Option>& options) {
  for (const Option& option : options) print_entry(option.names, option.value_name, option.help);
}

void print_command(const Syntax& syntax) {
  std::string usage = "sweep " + syntax.name;
  for (const Option& option : syntax.options) {
    if (option.is_positional())
      usage += option.is_required() ? " " + option.names : " [" + option.names + "]";
  }
  fmt::print(".SS \"{}\"\n{}.\n", as_roff(usage), as_roff(syntax.summary));
  print_entries(syntax.options);
  fmt::print(".PP\nExamples:\n.EX\n{}\n.EE\n", as_roff(syntax.examples));
}

class ManCommand : public Command {
 public:
  Syntax syntax() override { return {"man", "Print the man page, as roff", {}, "  sweep man | man -l -"}; }

  int run(const CommonOptions&) override {
    fmt::print(R"(.TH SWEEP 1 "" "{}"
.nh
.ad l
.SH NAME
sweep \- run, resume and query hyperparameter sweeps
.SH SYNOPSIS
\fBsweep\fR \fICOMMAND\fR [\fIOPTION\fR]...
.SH DESCRIPTION
{}
To begin, run \fBsweep init\fR, which writes a commented sweep file, and then \fBsweep run sweep.yaml\fR.
.SH COMMANDS
)",
               version(), as_roff(kPurpose));
    for (const auto& command : all_commands()) print_command(command->syntax());
    fmt::print(".SH OPTIONS\nThese may follow any command; \\-\\-format, only one that prints data.\n");
    CommonOptions common;
    print_entries(common_options(common, true));
    fmt::print(".SH ENVIRONMENT\n");
    print_entry("SWEEP_DB", "", "The database, when there is no --db");
    print_entry("NO_COLOR", "", "Turns colours off");
    fmt::print(R"(.SH "EXIT STATUS"
{}
.SH "SEE ALSO"
.BR sweep\-worker (1).
The whole manual is in \fIshare/doc/cleansweep\fR, under the same prefix as this page.
)",
               as_roff(kExitStatuses));
    return kDone;
  }
};

}  // namespace

std::unique_ptr<Command> make_man_command() {
  return std::make_unique<ManCommand>();
}

}  // namespace sweep
