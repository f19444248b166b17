#pragma once

namespace sweep {

// Parses the command line, runs the command, and turns its errors into a message and an exit status.
int run_command_line(int argc, char** argv);

}  // namespace sweep
