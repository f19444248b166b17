#pragma once

#include <string>
#include <vector>

#include "orchestrator/base/error.h"

namespace sweep {

// Where a setting came from: a line and a column of the sweep file, or a --set option.
struct Location {
  int line = 1;
  int column = 1;
  int override_index = -1;  // which --set option; -1 for the file
};

// Why a sweep file is loaded. A machine that lacks the program can plan the sweep, but not run it.
enum class Purpose { kPlan, kRun };

// Reports the errors and collects the warnings of one sweep file, each with its location.
class Diagnostics {
 public:
  explicit Diagnostics(std::string file, std::vector<std::string> overrides = {},
                       Purpose purpose = Purpose::kRun)
      : file_(std::move(file)), overrides_(std::move(overrides)), purpose_(purpose) {}

  // Throws LocatedError.
  [[noreturn]] void fail(const Location& where, const std::string& message) const;
  void warn(const Location& where, const std::string& message);

  // Fails if the sweep is to be run, and only warns if it is being planned.
  void cannot_run(const Location& where, const std::string& message);

  const std::vector<std::string>& warnings() const { return warnings_; }
  std::string format_location(const Location& where) const;

 private:
  std::string file_;
  std::vector<std::string> overrides_;
  Purpose purpose_;
  std::vector<std::string> warnings_;
};

}  // namespace sweep
