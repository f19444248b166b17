#pragma once

#include <string>

#include "orchestrator/exec/local/invocation.h"

namespace sweep {

// Why this sweep's trials cannot be forked from a template, as far as its command shows. Empty if they can.
std::string why_no_warm_start(const LoadedSweep& sweep);

// How to start a slot's template: like the slot's first trial, without anything that differs between trials.
SpawnRequest template_request(const LoadedSweep& sweep, const Invocation& first, const PythonFiles& python);

}  // namespace sweep
