#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace worker {

// A wrong flag or data file. The message says how to mend it.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A fault of the machine: a full disk, a missing package, too little memory.
class EnvironmentError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit EnvironmentError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace worker
