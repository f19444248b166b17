#pragma once

// Which code an attempt ran. Read before every attempt, so neither starts a process.

#include <optional>
#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

// The commit checked out in the git repository that holds `folder`.
std::optional<std::string> git_commit(const fs::path& folder);

// A file's SHA-256 as sha256sum prints it, worked out again only when the file may have changed.
class FileHash {
 public:
  explicit FileHash(std::optional<fs::path> file) : file_(std::move(file)) {}

  std::optional<std::string> current();

 private:
  std::optional<fs::path> file_;
  std::string hashed_version_;
  std::optional<std::string> hash_;
};

// Notices a script that changes between attempts.
class ScriptWatch {
 public:
  explicit ScriptWatch(const std::optional<fs::path>& script) : name_(script.value_or("").filename()) {}

  std::optional<std::string> warning_of(const std::optional<std::string>& hash);

 private:
  std::string name_;
  std::optional<std::string> last_hash_;
};

}  // namespace sweep
