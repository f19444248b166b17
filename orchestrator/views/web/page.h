#pragma once

#include <string>
#include <string_view>

namespace sweep {

// Gzipped and in Base64: small, and free of markup whatever it holds.
std::string pack_data(std::string_view json);

// One HTML document with its style, scripts and data. Given the data's version, it asks its server for newer.
std::string assemble_page(std::string_view title, std::string_view packed_data,
                          std::string_view version = "");

}  // namespace sweep
