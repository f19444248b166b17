#include "support/files.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "orchestrator/base/text.h"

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
  const Seconds began = monotonic_seconds();
  while (!condition()) {
    const Seconds waited = monotonic_seconds() - began;
    if (waited > 120) return false;
    // Many conditions start a process, so long waits poll less often and leave the CPUs to other tests.
    std::this_thread::sleep_for(std::chrono::duration<Seconds>(std::clamp(waited / 20, 0.001, 0.1)));
  }
  return true;
}

bool passes_with_some_limit(const std::function<bool(Seconds limit)>& attempt) {
  for (int half_seconds = 1; half_seconds <= 64; half_seconds *= 2) {
    if (attempt(0.5 * half_seconds)) return true;
  }
  return false;
}

Seconds hold_pause(Seconds start) {
  const Seconds paused_at = monotonic_seconds();
  std::this_thread::sleep_for(std::chrono::duration<Seconds>(2 * (paused_at - start)));
  return monotonic_seconds() - paused_at;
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
