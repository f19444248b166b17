#pragma once

// Which code an attempt ran. This is read before every attempt, so it must be quick, and starts no process.

#include <optional>
#include <string>

#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"

namespace sweep {

std::string sha256_of(std::string_view bytes);

// The commit that is checked out in the git repository around a folder.
class GitHead {
 public:
  explicit GitHead(fs::path folder) : folder_(std::move(folder)) {}

  // Nothing outside a repository, or before its first commit.
  std::optional<std::string> current();

 private:
  fs::path folder_;
  std::optional<fs::path> git_folder_;
  std::optional<Seconds> searched_at_;
};

// A file's SHA-256, as sha256sum prints it. It is computed again only when the file may have changed.
// For a notebook it is that of the code, because Jupyter keeps saving outputs and counts.
class FileHash {
 public:
  explicit FileHash(std::optional<fs::path> file) : file_(std::move(file)) {}

  // Nothing if there is no file, or it cannot be read.
  std::optional<std::string> current();

 private:
  std::optional<fs::path> file_;
  std::string hashed_version_;
  std::optional<std::string> hash_;
};

// Notices that a script has changed between attempts.
class ScriptChangeDetector {
 public:
  explicit ScriptChangeDetector(const std::optional<fs::path>& script)
      : name_(script.value_or("").filename()) {}

  // Takes each attempt's hash. Returns a warning if it differs from the one before.
  std::optional<std::string> check(const std::optional<std::string>& hash);

 private:
  std::string name_;
  std::optional<std::string> last_hash_;
};

}  // namespace sweep
