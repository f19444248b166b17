#include "orchestrator/exec/local/python_files.h"

#include <fmt/format.h>

#include <random>
#include <string_view>

#include "orchestrator/base/error.h"

namespace sweep {
namespace {

struct EmbeddedFile {
  std::string_view name;  // the path from python/
  std::string_view text;
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): its length comes from the build
const EmbeddedFile kEmbeddedPython[] = {
#include "python_files.inc"
};

constexpr std::string_view kImportShim = "entry/import_shim.py";

// The subfolder for this build's files, named by a hash of them.
fs::path release_folder(const fs::path& folder) {
  static const std::string kHash = [] {
    std::string all;
    for (const auto& [name, text] : kEmbeddedPython) all.append(name).append(text);
    return fmt::format("{:08x}", static_cast<std::uint32_t>(std::hash<std::string>()(all)));
  }();
  return folder / kHash;
}

// Writes a temporary file and renames it, so that no reader sees a part of the text.
void replace_whole_file(const fs::path& path, std::string_view text) {
  // A process id would not do as the suffix: two nodes may have the same one.
  static const unsigned kSuffix = std::random_device()();
  const fs::path temporary = fmt::format("{}.{:08x}.tmp", path.string(), kSuffix);
  std::error_code error;
  try {
    write_file(temporary, text);
    fs::rename(temporary, path, error);
    if (error) throw_system_error("cannot write " + path.string(), error.value());
  } catch (const EnvironmentError&) {
    fs::remove(temporary, error);
    throw;
  }
}

}  // namespace

fs::path PythonFiles::launcher() const {
  return release_folder(folder) / "entry/launch.py";
}

fs::path PythonFiles::trial_template() const {
  return release_folder(folder) / "entry/template.py";
}

fs::path PythonFiles::inspector() const {
  return release_folder(folder) / "entry/inspect_script.py";
}

fs::path PythonFiles::ray_driver() const {
  return release_folder(folder) / "entry/ray_driver.py";
}

fs::path PythonFiles::helper_folder() const {
  return release_folder(folder) / "path";
}

fs::path PythonFiles::startup_folder() const {
  return release_folder(folder) / "entry/startup";
}

void PythonFiles::write() const {
  for (const auto& [name, text] : kEmbeddedPython) {
    const fs::path file =
        name == kImportShim ? helper_folder() / "cleansweep.py" : release_folder(folder) / name;
    if (try_read_file(file) == text) continue;
    make_folders(file.parent_path());
    replace_whole_file(file, text);
  }
}

}  // namespace sweep
