#pragma once

#include <optional>

#include "orchestrator/base/file.h"

namespace sweep {

// Follows a file when it is renamed, or its folder is. It does not disturb the process's locks on the file.
class OpenFilePath {
 public:
  explicit OpenFilePath(const fs::path& path);

  // Returns nothing if the file has been removed or replaced. A move to another file system removes it too.
  std::optional<fs::path> current() const;

 private:
  Descriptor file_;
};

}  // namespace sweep
