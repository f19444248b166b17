#pragma once

#include <string>

#include "worker/base/checksummed_file.h"
#include "worker/data/spec.h"

namespace worker {

// Parses the contents of a CSV file into a packed Table. Throws InputError; `name` is the file's name in
// the messages.
SharedBytes read_csv(const std::string& name, std::string bytes, const CsvSpec& spec, Task task);

}  // namespace worker
