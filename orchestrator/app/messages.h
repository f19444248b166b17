#pragma once

#include <string>

namespace sweep {

// Both print on standard error, with control codes escaped. A closed terminal is not an error.
// During a run, `Progress` prints instead.
void say(const std::string& lines);
void warn(const std::string& message);

}  // namespace sweep
