#pragma once

#include <string>

namespace sweep {

// Asks before something is deleted. With no terminal, as in a script, the answer is yes.
bool is_confirmed(const std::string& question);

}  // namespace sweep
