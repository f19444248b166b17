#pragma once

#include <string>
#include <string_view>

namespace sweep {

// Deflates the JSON and encodes it in Base64, which makes it small and safe to embed in HTML. Throws
// UsageError if it is too large for a browser.
std::string pack_data(std::string_view json);

// One HTML document with its style, scripts and data inline. With a `version`, the page is live: it polls its
// server for data newer than that.
std::string assemble_page(std::string_view title, std::string_view packed_data,
                          std::string_view version = "");

}  // namespace sweep
