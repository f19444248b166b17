#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>

#include "orchestrator/base/file.h"

namespace sweep {

// Whose code a file of Python holds.
struct SourceFile {
  enum class Owner { kUser, kPackage, kPython, kCleansweep };

  Owner owner = Owner::kUser;
  std::string name;     // for people: "data.py", or "Cell In[3]"
  std::string library;  // its package, or its module in the standard library
};

// What the profiler knows of an attempt's files, by the names that Python has for them.
class SourceFiles {
 public:
  struct Setup {
    fs::path workdir;
    fs::path own_folder;  // holds the Python that is built into `sweep`
    // Gives the name of the notebook's cell that a file stands for, or an empty text.
    std::function<std::string(const std::string& file)> cell_named;
  };

  explicit SourceFiles(Setup setup) : setup_(std::move(setup)) {}

  // The reference stays valid until the next call.
  const SourceFile& describe(const std::string& file);

  // Compiled functions have no frames. If a line is nothing but one call by a dotted name, such as
  // `time.sleep(1)`, this returns that name. The file must not have changed since the attempt began.
  const std::string& sole_call_on(const std::string& file, int line);

 private:
  SourceFile classify(const std::string& file) const;
  std::string read_sole_call(const fs::path& path, int line) const;

  Setup setup_;
  fs::file_time_type began_ = fs::file_time_type::clock::now();
  std::unordered_map<std::string, SourceFile> files_;
  std::map<std::pair<std::string, int>, std::string> calls_;
};

}  // namespace sweep
