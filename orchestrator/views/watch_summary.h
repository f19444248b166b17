#pragma once

#include <functional>

#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/terminal.h"

namespace sweep {

// What `sweep watch` prints when its command has ended. `suggest` makes a command line of a command's words.
std::string watch_summary(const SweepReader& reader, std::int64_t trial, const Terminal& terminal,
                          const std::function<std::string(const std::string&)>& suggest);

}  // namespace sweep
