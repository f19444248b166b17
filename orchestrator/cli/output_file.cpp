#include "orchestrator/cli/output_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <memory>

#include "orchestrator/app/messages.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"

namespace sweep {

void refuse_to_overwrite_database(const fs::path& path, const fs::path& database) {
  std::error_code ignored;
  if (fs::equivalent(path, database, ignored) ||
      fs::absolute(path, ignored) == fs::absolute(database, ignored))
    throw UsageError(fmt::format("{} is the database; name another file", in_quotes(path.string())));
}

void write_output_file(const fs::path& path, const fs::path& database,
                       const std::function<void(std::FILE*)>& write) {
  if (path == "-") return write(stdout);
  refuse_to_overwrite_database(path, database);
  std::error_code ignored;
  // A device, a pipe or a link must not be replaced.
  const fs::file_status status = fs::symlink_status(path, ignored);
  const bool is_in_place = path.empty() || (fs::exists(status) && !fs::is_regular_file(status));
  const fs::path draft = is_in_place ? path : fs::path(fmt::format("{}.{}.part", path.string(), ::getpid()));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(draft.c_str(), "we"), std::fclose);
  if (!file)
    throw UsageError(fmt::format("cannot write {}: {}", in_quotes(path.string()), system_message(errno)));
  try {
    write(file.get());
    if (std::fflush(file.get()) != 0 || std::ferror(file.get()) != 0)
      throw_system_error("cannot write " + path.string());
    if (!is_in_place) fs::rename(draft, path);
  } catch (const std::system_error& error) {
    if (!is_in_place) fs::remove(draft, ignored);
    throw_system_error("cannot write " + path.string(), error.code().value());
  } catch (...) {
    if (!is_in_place) fs::remove(draft, ignored);
    throw;
  }
}

void write_trace_file(const fs::path& path, const fs::path& database,
                      const std::function<void(std::FILE*)>& write) {
  write_output_file(path, database, write);
  if (path != "-") say(fmt::format("Wrote {}. Open it at https://ui.perfetto.dev", path.string()));
}

}  // namespace sweep
