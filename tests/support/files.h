#pragma once

#include <functional>
#include <string>
#include <vector>

#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/base/units.h"

namespace sweep::test {

// A temporary folder that is removed with the object. Names are relative to it.
class TempFolder : public ScratchFolder {
 public:
  fs::path operator/(const std::string& name) const { return path() / name; }

  // Creates any missing parent folders. If the text starts with #!, the file is made executable.
  fs::path write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;                // empty when missing
  std::vector<std::string> lines(const std::string& name) const;  // only those that end in a line break
  bool has(const std::string& name) const { return fs::exists(path() / name); }
};

// Polls until the condition holds. Returns false after two minutes, far longer than a healthy run needs.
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
