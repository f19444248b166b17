#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace sweep {

using Variables = std::map<std::string, std::string>;

std::optional<std::string> environment_variable(const std::string& name);

// What a child that inherits our environment, with `overrides` on top, would see.
std::optional<std::string> effective_variable(const Variables& overrides, const std::string& name);

std::string host_name();
std::filesystem::path own_executable();

}  // namespace sweep
