#include "orchestrator/base/error.h"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <new>
#include <typeinfo>

namespace sweep {
namespace {

template <typename Error>
bool is_a(const std::exception& error) {
  return dynamic_cast<const Error*>(&error) != nullptr;
}

}  // namespace

SystemError::SystemError(const std::string& failed_action, int error)
    : EnvironmentError(failed_action + ": " + system_message(error)), error_(error) {}

bool is_internal_error(const std::exception& error) {
  return is_a<fmt::format_error>(error) || !(is_a<std::runtime_error>(error) || is_a<std::bad_alloc>(error));
}

std::string describe_error(const std::exception& error) {
  if (is_a<std::bad_alloc>(error)) return "out of memory";
  if (!is_internal_error(error)) return error.what();
  return fmt::format(
      "internal error: {} ({})\nThis is a bug in cleansweep. Stored results are safe. Please report it, with "
      "the "
      "command that you ran.",
      error.what(), boost::core::demangle(typeid(error).name()));
}

}  // namespace sweep
