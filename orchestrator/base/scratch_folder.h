#pragma once

#include <cstdlib>

#include "orchestrator/base/error.h"
#include "orchestrator/base/file.h"

namespace sweep {

// A new temporary folder. The destructor removes it and its contents.
class ScratchFolder {
 public:
  ScratchFolder() : ScratchFolder(fs::temp_directory_path(), "cleansweep-") {}
  // It is hidden, within `parent`.
  explicit ScratchFolder(const fs::path& parent) : ScratchFolder(parent, ".cleansweep-") {}
  ScratchFolder(const fs::path& parent, const std::string& prefix) {
    std::string pattern = fs::canonical(parent) / (prefix + "XXXXXX");
    if (::mkdtemp(pattern.data()) == nullptr) throw_system_error("cannot make " + pattern);
    path_ = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::permissions(path_, fs::perms::owner_all, ignored);
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace sweep
