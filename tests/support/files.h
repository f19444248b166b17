#pragma once

#include <functional>
#include <string>
#include <vector>

#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/base/units.h"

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

// Calls `attempt` with a time limit of half a second, and with twice the limit each time that it returns
// false, up to 32 seconds. A slow machine needs a longer limit, but a defect fails with every limit.
[[nodiscard]] bool passes_with_some_limit(const std::function<bool(Seconds limit)>& attempt);

// Call this while a trial is suspended. It waits twice as long as has passed since `start`, and returns how
// long it waited. The pause is then most of the run, so it shows in any time that wrongly includes it.
Seconds hold_pause(Seconds start);

// The message of what `action` throws, or "(no error)".
std::string error_of(const std::function<void()>& action);

}  // namespace sweep::test
