#pragma once

#include <string>
#include <vector>

#include "orchestrator/base/error.h"

namespace sweep {

struct Location {
  int line = 1;
  int column = 1;
  int override_index = -1;  // which --set this came from, if not from the file
};

// A file can be planned on a machine that lacks its program, but not run.
enum class Purpose { kPlan, kRun };

// Words the errors and collects the warnings of one sweep file.
class Diagnostics {
 public:
  explicit Diagnostics(std::string file, std::vector<std::string> overrides = {},
                       Purpose purpose = Purpose::kRun)
      : file_(std::move(file)), overrides_(std::move(overrides)), purpose_(purpose) {}

  [[noreturn]] void fail(const Location& where, const std::string& message) const;
  void warn(const Location& where, const std::string& message);

  // An error, unless the file is only being planned.
  void cannot_run(const Location& where, const std::string& message);

  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::string format_location(const Location& where) const;

  std::string file_;
  std::vector<std::string> overrides_;
  Purpose purpose_;
  std::vector<std::string> warnings_;
};

}  // namespace sweep
