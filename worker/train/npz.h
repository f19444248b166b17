#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace worker {

// One array of a NumPy archive.
struct NpyArray {
  std::string name;
  std::string type;  // NumPy's code, without the byte order: "f4", "U8".
  std::vector<std::size_t> shape;
  std::string bytes;
};

// Makes an array of fixed-width Unicode strings, which NumPy can load without pickle.
NpyArray text_array(std::string name, const std::vector<std::string>& texts);

// Writes the archive atomically. Throws EnvironmentError.
void write_npz(const std::filesystem::path& path, const std::vector<NpyArray>& arrays);

}  // namespace worker
