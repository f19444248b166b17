#include "orchestrator/app/final_merge.h"

#include <fmt/format.h>

#include "orchestrator/app/messages.h"
#include "orchestrator/store/backup.h"
#include "orchestrator/store/files.h"

namespace sweep {

std::optional<std::string> FinalMerge::finish() {
  const std::string name = database_.path().string();
  const bool is_merged = merge();
  if (!database_.has_moved()) {
    if (!is_merged) {
      warn(
          fmt::format("the latest results are still in {0}-wal, because another program is using the "
                      "database or the disk is "
                      "full. Until that ends, copy it with `sweep backup FILE`, and do not move {0} alone",
                      name));
    }
    return std::nullopt;
  }
  const std::string event = name + " was removed or renamed while in use. ";
  const auto moved = file_.current();
  if (!moved || !is_merged) return event + rescue();
  return event + fmt::format(
                     "It is now {0}, which holds all that was recorded. Move it back; or keep {1}.d beside "
                     "it as {0}.d, and name it with --db",
                     moved->string(), name);
}

bool FinalMerge::merge() {
  constexpr Seconds kTimeout = 2;
  try {
    return database_.checkpoint(kTimeout, true);
  } catch (const DatabaseError&) {
    return false;
  }
}

// The open connection can still read everything.
std::string FinalMerge::rescue() {
  try {
    const fs::path copy = unused_name(database_.path(), ".rescued-");
    write_backup(database_, copy);
    return fmt::format("All that was recorded is saved in {}. To go on, give that file the old name",
                       copy.string());
  } catch (const std::runtime_error& error) {
    return fmt::format("The latest results could not be saved: {}", error.what());
  }
}

}  // namespace sweep
