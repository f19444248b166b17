#pragma once

#include <exception>

namespace sweep {

// Prints an error that is not the user's mistake, and returns the exit status for it.
int report_error(const std::exception& error);

// Parses the command line, runs the command, and turns its errors into a message and an exit status.
int run_command_line(int argc, char** argv);

}  // namespace sweep
