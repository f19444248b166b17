#pragma once

#include <string>
#include <vector>

namespace worker {

// Converts the contents of a text file, gzipped or not, to UTF-8 with "\n" line ends. `encoding` is an iconv
// name, or empty to detect it. If the encoding has to be guessed, a note is added to `notes`.
// Throws InputError; `name` is the file's name in the messages.
std::string decode_text(const std::string& name, std::string bytes, const std::string& encoding,
                        std::vector<std::string>& notes);

}  // namespace worker
