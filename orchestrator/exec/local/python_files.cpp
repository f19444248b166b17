#include "orchestrator/exec/local/python_files.h"

#include <array>
#include <string_view>

namespace sweep {
namespace {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): its length comes from the build
constexpr EmbeddedFile kFiles[] = {
#include "python_files.inc"
};

}  // namespace

void PythonFiles::write() const {
  make_folders(helper_folder());
  for (const auto& [name, text] : kFiles) {
    const fs::path file = (name.starts_with("sweep_") ? folder : helper_folder()) / name;
    if (try_read_file(file) != text) write_file(file, text);
  }
}

}  // namespace sweep
