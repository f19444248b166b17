#include "orchestrator/app/final_merge.h"

#include <fmt/format.h>

#include "orchestrator/app/messages.h"
#include "orchestrator/base/quote.h"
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
  const std::string event =
      "the sweep has stopped, because " + name + " was removed or renamed while in use. ";
  const auto moved = file_.current();
  if (!moved || !is_merged) return event + rescue();
  const std::string old_word = shell_word(name);
  const std::string new_word = shell_word(moved->string());
  return event +
         fmt::format(
             "It is now {}, which holds all that was recorded. To go on:\n  {}sweep resume --db {}",
             moved->string(),
             fs::exists(moved->string() + ".d") ? "" : fmt::format("mv {}.d {}.d && ", old_word, new_word),
             new_word);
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
    const fs::path copy = unused_name(database_.path(), kRescueInfix);
    write_backup(database_, copy);
    fs::permissions(copy, permissions_);
    return fmt::format(
        "All that was recorded is saved in {0}. To go on:\n  mv {1} {2} && sweep resume --db {2}",
        copy.string(), shell_word(copy.string()), shell_word(database_.path().string()));
  } catch (const std::runtime_error& error) {
    return fmt::format("The latest results could not be saved: {}", error.what());
  }
}

}  // namespace sweep
