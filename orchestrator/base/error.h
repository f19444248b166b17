#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace sweep {

// A wrong call, file or query: the user can mend it by typing something else.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A UsageError whose message already starts with FILE:LINE:COLUMN, which editors look for.
class LocatedError : public UsageError {
 public:
  using UsageError::UsageError;
};

// The disk, a lock, the database or the system is in the way.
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
