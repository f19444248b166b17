#pragma once

#include <string>

namespace sweep {

// "SIGSEGV", or "signal 40" for one that has no common name.
std::string signal_name(int signal);

// Whether this process ignores the signal, as it does SIGHUP under nohup.
bool is_signal_ignored(int signal);

}  // namespace sweep
