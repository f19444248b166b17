#pragma once

#include <string>

#include "worker/base/sealed_file.h"
#include "worker/data/spec.h"

namespace worker {

// A packed table from a CSV file's bytes. Throws InputError, naming the file as `name`.
SharedBytes read_csv(const std::string& name, std::string bytes, const CsvSpec& spec, Task task);

}  // namespace worker
