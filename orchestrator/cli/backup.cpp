#include "orchestrator/store/backup.h"

#include <fmt/format.h>

#include "orchestrator/app/this_host.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/store/files.h"

namespace sweep {
namespace {

class BackupCommand : public Command {
 public:
  Syntax syntax() override {
    return {"backup",
            "Copy the whole database to one file, even while a sweep runs",
            {{"FILE", "", "The copy", &file_},
             {"--force", "", "Replace FILE even if it is not an earlier copy of this database", &forces_}},
            "  sweep backup monday.db\n"
            "  sweep top --db monday.db\n\n"
            "Logs and checkpoints are not in the database, but in the folder sweeps.db.d."};
  }

  int run(const CommonOptions& common) override {
    if (common.sweep) throw UsageError("a backup holds every sweep; leave out --sweep");
    if (file_.empty() || file_ == "-" || file_.ends_with('/') ||
        (fs::exists(file_) && !fs::is_regular_file(file_)))
      throw UsageError(fmt::format("{} is not a file; give a name such as backup.db", in_quotes(file_)));
    Database database = open_database(common.database(), Database::Access::kCopy);
    const fs::path target = resolve_database_path(file_);
    check_target(target, database);
    write_backup(database, target);
    say(fmt::format("Wrote {} ({}).", file_, format_size(static_cast<std::int64_t>(fs::file_size(target)))));
    return kDone;
  }

 private:
  void check_target(const fs::path& target, Database& database) const {
    std::error_code ignored;
    for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
      const fs::path own = database.path().string() + suffix;
      if (target == own || fs::equivalent(target, own, ignored))
        throw UsageError(fmt::format("{} is a part of the database; name another file", in_quotes(file_)));
    }
    if (fs::exists(target) && fs::file_size(target) > 0 && !is_earlier_copy(target, database) && !forces_) {
      throw UsageError(fmt::format(
          "{} exists, and holds something that this database lacks; name another file, or add --force",
          in_quotes(file_)));
    }
    // SQLite would apply the old file's log to the new one.
    for (const char* suffix : {"-wal", "-journal"}) {
      if (fs::exists(target.string() + suffix)) {
        throw EnvironmentError(fmt::format(
            "{0}{1} exists, so a program is using {0} or was killed while it did; name another file",
            printable(file_), suffix));
      }
    }
  }

  std::string file_;
  bool forces_ = false;
};

}  // namespace

std::unique_ptr<Command> make_backup_command() {
  return std::make_unique<BackupCommand>();
}

}  // namespace sweep
