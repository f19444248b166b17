#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace sweep {

// Environment variables, by name.
using Variables = std::map<std::string, std::string>;

std::optional<std::string> environment_variable(const std::string& name);

// The value that a child process would see, given our environment and these overrides.
std::optional<std::string> effective_variable(const Variables& overrides, const std::string& name);

std::string host_name();
std::filesystem::path own_executable();

}  // namespace sweep
