#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace sweep {

// A mistake in the command line, the sweep file or a query. The exit status is 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A UsageError whose message already starts with FILE:LINE:COLUMN, which editors look for.
class LocatedError : public UsageError {
 public:
  using UsageError::UsageError;
};

// A problem with the disk, a lock, the database or the system. The exit status is 3.
class EnvironmentError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string system_message(int error) {
  return std::generic_category().message(error);
}

[[noreturn]] inline void throw_system_error(const std::string& failed_action, int error = errno) {
  throw EnvironmentError(failed_action + ": " + system_message(error));
}

}  // namespace sweep
