#include "orchestrator/cli/commands.h"

namespace sweep {

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make :
       {make_init_command,       make_plan_command,    make_check_command,      make_read_command,
        make_run_command,        make_resume_command,  make_stop_command,       make_add_command,
        make_replicate_command,  make_list_command,    make_status_command,     make_top_command,
        make_show_command,       make_compare_command, make_logs_command,       make_rerun_command,
        make_reread_command,     make_query_command,   make_export_command,     make_doctor_command,
        make_watch_command,      make_profile_command, make_importance_command, make_plot_command,
        make_report_command,     make_serve_command,   make_note_command,       make_redo_command,
        make_clean_command,      make_backup_command,  make_delete_command,     make_schema_command,
        make_completion_command, make_man_command}) {
    commands.push_back(make());
  }
  return commands;
}

std::vector<Option> common_options(CommonOptions& common, bool prints_data) {
  std::vector<Option> options = {
      {"--db", "FILE", "The database (else $SWEEP_DB, else ./sweeps.db)", &common.db},
      {"--sweep", "NAME", "The sweep (else the file's own, or the one run last)", &common.sweep}};
  if (prints_data)
    options.push_back({"--format", "FORMAT", "table, json, csv, markdown or latex", &common.format_name});
  return options;
}

std::string_view version() {
  return "cleansweep " CLEANSWEEP_VERSION;
}

}  // namespace sweep
