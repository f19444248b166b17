#pragma once

#include <string>

#include "orchestrator/exec/local/invocation.h"

namespace sweep {

// Why this sweep's command does not allow `preload`, which forks trials from a template. Empty if it does.
std::string why_cannot_preload(const LoadedSweep& sweep);

// How to start a slot's template: like the slot's first trial, without anything that differs between trials.
SpawnRequest template_request(const LoadedSweep& sweep, const Invocation& first, const PythonFiles& python);

}  // namespace sweep
