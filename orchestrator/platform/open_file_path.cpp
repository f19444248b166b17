#include "orchestrator/platform/open_file_path.h"

#include <fcntl.h>

#include <string>

namespace sweep {

OpenFilePath::OpenFilePath(const fs::path& path) : file_(try_open(path, O_PATH)) {}

std::optional<fs::path> OpenFilePath::current() const {
  const fs::path link = "/proc/self/fd/" + std::to_string(file_.get());
  std::error_code error;
  fs::path path = fs::read_symlink(link, error);
  // NFS keeps a removed file that is still open under a name such as .nfs0001.
  if (error || !fs::equivalent(path, link, error) || path.filename().string().starts_with(".nfs"))
    return std::nullopt;
  return path;
}

}  // namespace sweep
