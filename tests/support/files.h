#pragma once

#include <functional>
#include <string>
#include <vector>

#include "orchestrator/base/scratch_folder.h"

namespace sweep::test {

class TempFolder : public ScratchFolder {
 public:
  fs::path operator/(const std::string& name) const { return path() / name; }

  // Makes the folders on the way. A text that starts with #! becomes executable.
  fs::path write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;  // empty when missing
  std::vector<std::string> lines(const std::string& name) const;
  bool has(const std::string& name) const { return fs::exists(path() / name); }
};

// Whether the condition comes to hold. It gives up only after a time that no healthy run needs.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

// The message of what `action` throws, or "(no error)".
std::string error_of(const std::function<void()>& action);

}  // namespace sweep::test
