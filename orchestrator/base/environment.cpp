#include "orchestrator/base/environment.h"

#include <sys/utsname.h>

#include <boost/dll/runtime_symbol_info.hpp>
#include <cstdlib>

namespace sweep {

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

std::optional<std::string> effective_variable(const Variables& overrides, const std::string& name) {
  const auto found = overrides.find(name);
  return found == overrides.end() ? environment_variable(name) : found->second;
}

std::string host_name() {
  utsname system{};
  ::uname(&system);
  return system.nodename;
}

std::filesystem::path own_executable() {
  boost::dll::fs::error_code ignored;
  return boost::dll::program_location(ignored).string();
}

}  // namespace sweep
