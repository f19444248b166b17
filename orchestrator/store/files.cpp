#include "orchestrator/store/files.h"

#include <fmt/format.h>

#include "orchestrator/base/error.h"

namespace sweep {

fs::path stored_sweep_file_path(const fs::path& file) {
  return fs::weakly_canonical(fs::absolute(file).parent_path()) / file.filename();
}

fs::path resolve_database_path(const fs::path& file) {
  std::error_code error;
  fs::path path = fs::weakly_canonical(fs::absolute(file, error), error);
  if (error) throw_system_error("cannot reach " + file.string(), error.value());
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    throw UsageError(fmt::format("{} is not a file; give --db a name such as sweeps.db", file.string()));
  }
  return path;
}

std::string sqlite_uri(const fs::path& file) {
  std::string uri = "file:";
  for (const char c : file.string())
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02X}", c) : std::string(1, c);
  return uri;
}

fs::path unused_name(const fs::path& path, const std::string& infix) {
  for (int copy = 1;; ++copy) {
    fs::path name = fmt::format("{}{}{}", path.string(), infix, copy);
    if (!fs::exists(fs::symlink_status(name))) return name;
  }
}

fs::path first_rescue_path(const fs::path& database) {
  return database.string() + kRescueInfix + "1";
}

}  // namespace sweep
