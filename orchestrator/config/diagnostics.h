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

// Words the errors and collects the warnings of one sweep file.
class Diagnostics {
 public:
  explicit Diagnostics(std::string file, std::vector<std::string> overrides = {})
      : file_(std::move(file)), overrides_(std::move(overrides)) {}

  [[noreturn]] void fail(const Location& where, const std::string& message) const;
  void warn(const Location& where, const std::string& message);

  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::string place(const Location& where) const;

  std::string file_;
  std::vector<std::string> overrides_;
  std::vector<std::string> warnings_;
};

}  // namespace sweep
