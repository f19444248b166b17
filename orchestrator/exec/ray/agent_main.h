#pragma once

#include <string>
#include <vector>

namespace sweep::ray {

// The first argument that makes `sweep` run as the agent of a Ray slot. python/cleansweep/_ray/node.py starts
// it.
inline constexpr const char* kAgentFlag = "--on-ray-node";

// Reads requests, "stop" and "kill" from standard input, a line each, and writes events to standard output,
// until its input ends. Returns the exit status.
int agent_main(const std::vector<std::string>& arguments);

}  // namespace sweep::ray
