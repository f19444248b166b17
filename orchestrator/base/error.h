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

// An EnvironmentError from a system call.
class SystemError : public EnvironmentError {
 public:
  SystemError(const std::string& failed_action, int error);

  bool is_out_of_space() const { return error_ == ENOSPC || error_ == EDQUOT; }

 private:
  int error_;
};

inline std::string system_message(int error) {
  return std::generic_category().message(error);
}

[[noreturn]] inline void throw_system_error(const std::string& failed_action, int error = errno) {
  throw SystemError(failed_action, error);
}

// Whether the exception shows a bug in this program, and not a problem with its input or its environment.
bool is_internal_error(const std::exception& error);

// The message for any exception. For an internal error, it says that the bug is ours.
std::string describe_error(const std::exception& error);

}  // namespace sweep
