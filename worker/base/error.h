#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "orchestrator/base/error.h"

namespace worker {

// An invalid flag or data file. The message says how to fix it, and the worker exits with status 2.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A problem with the machine, such as a full disk or a missing package. The worker exits with status 3.
using sweep::EnvironmentError;

}  // namespace worker
