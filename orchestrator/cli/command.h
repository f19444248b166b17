#pragma once

// Commands describe their options as data, which keeps CLI11 in one source file.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "orchestrator/app/messages.h"
#include "orchestrator/base/file.h"
#include "orchestrator/model/objective.h"
#include "orchestrator/views/table.h"

namespace sweep {

enum ExitStatus : int {
  kDone = 0,
  kTrialFailed = 1,
  kUsageError = 2,
  kEnvironmentError = 3,
  kInternalError = 70,  // EX_SOFTWARE
  kSignalBase = 128
};

// The name of a positional that takes the rest of the line, with whatever options that has.
inline constexpr const char* kCommandWords = "COMMAND";

struct Option {
  // Numbers cannot be negative.
  using Target = std::variant<bool*, std::string*, std::int64_t*, std::optional<std::string>*,
                              std::optional<std::int64_t>*, std::vector<std::string>*>;

  std::string names;  // "-j,--jobs", or "FILE" for a positional
  std::string value_name;
  std::string help;
  Target target;

  bool is_positional() const { return !names.starts_with('-'); }
  bool is_required() const {
    return is_positional() &&
           (std::holds_alternative<std::string*>(target) || std::holds_alternative<std::int64_t*>(target));
  }
};

// A command's name, options and help.
struct Syntax {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string examples;
  bool prints_data = false;  // it takes --format
};

// The options that every command takes.
struct CommonOptions {
  std::optional<std::string> db;
  std::optional<std::string> sweep;
  std::optional<std::string> format_name;
  std::optional<Format> format;

  fs::path database() const;
  Format format_or(Format usual = Format::kTable) const { return format.value_or(usual); }

  // A command line to suggest to the user, with the same --db and --sweep as this one.
  std::string suggest(const std::string& command) const;
};

// The value of --goal. Throws UsageError.
Goal parse_goal(std::string_view word);

class Command {
 public:
  virtual ~Command() = default;

  // The options' targets point into this object.
  virtual Syntax syntax() = 0;

  // Returns the exit status, or throws UsageError or EnvironmentError.
  virtual int run(const CommonOptions& common) = 0;
};

std::unique_ptr<Command> make_init_command();
std::unique_ptr<Command> make_plan_command();
std::unique_ptr<Command> make_check_command();
std::unique_ptr<Command> make_read_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_resume_command();
std::unique_ptr<Command> make_add_command();
std::unique_ptr<Command> make_replicate_command();
std::unique_ptr<Command> make_stop_command();
std::unique_ptr<Command> make_list_command();
std::unique_ptr<Command> make_status_command();
std::unique_ptr<Command> make_top_command();
std::unique_ptr<Command> make_show_command();
std::unique_ptr<Command> make_logs_command();
std::unique_ptr<Command> make_rerun_command();
std::unique_ptr<Command> make_reread_command();
std::unique_ptr<Command> make_query_command();
std::unique_ptr<Command> make_export_command();
std::unique_ptr<Command> make_doctor_command();
std::unique_ptr<Command> make_watch_command();
std::unique_ptr<Command> make_profile_command();
std::unique_ptr<Command> make_compare_command();
std::unique_ptr<Command> make_importance_command();
std::unique_ptr<Command> make_plot_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_serve_command();
std::unique_ptr<Command> make_backup_command();
std::unique_ptr<Command> make_note_command();
std::unique_ptr<Command> make_redo_command();
std::unique_ptr<Command> make_clean_command();
std::unique_ptr<Command> make_delete_command();
std::unique_ptr<Command> make_schema_command();
std::unique_ptr<Command> make_completion_command();
std::unique_ptr<Command> make_man_command();

}  // namespace sweep
