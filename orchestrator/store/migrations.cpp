#include "orchestrator/store/migrations.h"

#include <fmt/format.h>

#include <array>

#include "orchestrator/model/error_line.h"

namespace sweep {
namespace {

constexpr int kApplicationId = 0x53574550;  // "SWEP"

constexpr std::array kMigrations = {
#include "migrations.inc"
};

std::int64_t stored_version(Database& database) {
  std::int64_t application = 0;
  std::int64_t version = 0;
  std::int64_t objects = 0;
  database.each_row(
      "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version", {},
      [&](const Row& row) {
        application = row.integer(0);
        version = row.integer(1);
        objects = row.integer(2);
      });
  const std::string name = database.path().string();
  const bool is_empty = application == 0 && version == 0 && objects == 0;
  if (!is_empty && (application != kApplicationId || version < 1)) {
    throw EnvironmentError(fmt::format(
        "{} is another program's database, and was left as it is; name another file with --db", name));
  }
  if (version > latest_schema_version()) {
    throw EnvironmentError(fmt::format(
        "{} was written by a newer cleansweep (format {}; this one knows up to {}); upgrade, or name "
        "another file with --db",
        name, version, latest_schema_version()));
  }
  return version;
}

// Version 9 stores what SQL cannot work out.
void fill_in_printed_errors(Database& database) {
  std::vector<Database::Arguments> rows;
  database.each_row(
      R"(SELECT sweep_id, trial, attempt, error_tail, signal FROM attempt_record
                       WHERE reason IN ('exit_code', 'signal') AND signal IS NOT 9 AND error_tail IS NOT NULL)",
      {}, [&](const Row& row) {
        rows.push_back(
            {row.value(0), row.value(1), row.value(2), find_error_line(row.text(3), "", row.is_null(4))});
      });
  for (const Database::Arguments& row : rows) {
    database.execute(
        "UPDATE attempt_record SET printed_error = nullif(?4, '') WHERE sweep_id = ?1 AND trial = ?2 AND "
        "attempt = ?3",
        row);
  }
}

}  // namespace

int latest_schema_version() {
  return static_cast<int>(kMigrations.size());
}

int stored_schema_version(Database& database, bool may_be_empty) {
  const std::int64_t version = stored_version(database);
  if (version == 0 && !may_be_empty) {
    throw UsageError(
        fmt::format("{} holds no sweep yet; start one with `sweep run FILE`. If it was taken from a sweep "
                    "that had just begun, its results are in the -wal file that lay beside it",
                    database.path().string()));
  }
  return static_cast<int>(version);
}

void migrate(Database& database) {
  database.transaction([&] {
    // Read again under the lock: another process may just have migrated.
    for (auto next = static_cast<std::size_t>(stored_version(database)); next < kMigrations.size(); ++next) {
      database.execute_script(kMigrations[next]);
      if (next + 1 == 9) fill_in_printed_errors(database);
    }
    database.execute_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                        kApplicationId, latest_schema_version()));
  });
}

}  // namespace sweep
