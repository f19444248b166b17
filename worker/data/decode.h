#pragma once

#include <string>
#include <vector>

namespace worker {

// A text file's bytes, gzipped or not, as UTF-8 with "\n" line ends. `encoding` is an iconv name, or empty
// to detect it; a guess is added to `notes`. Throws InputError, naming the file as `name`.
std::string decode_text(const std::string& name, std::string bytes, const std::string& encoding,
                        std::vector<std::string>& notes);

}  // namespace worker
