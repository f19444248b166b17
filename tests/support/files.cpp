#include "support/files.h"

#include <chrono>
#include <thread>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"

namespace sweep::test {

fs::path TempFolder::write(const std::string& name, const std::string& text) const {
  fs::path file = path() / name;
  make_folders(file.parent_path());
  write_file(file, text);
  if (text.starts_with("#!")) fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
  return file;
}

std::string TempFolder::read(const std::string& name) const {
  return try_read_file(path() / name, 1 << 30).value_or("");
}

std::vector<std::string> TempFolder::lines(const std::string& name) const {
  const std::string text = read(name);
  const auto parts = split(text, '\n');
  return {parts.begin(), parts.end() - 1};
}

bool eventually(const std::function<bool()>& condition) {
  for (const Seconds deadline = monotonic_seconds() + 120; monotonic_seconds() < deadline;) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace sweep::test
