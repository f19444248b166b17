#pragma once

#include <cstdint>
#include <string>

#include "orchestrator/model/value.h"

namespace sweep {

// The sweep file's `ray` key.
struct RaySettings {
  std::string address;  // empty for Ray's own default
  Fields resources;
  Fields runtime_env;
  std::int64_t folder_limit = std::int64_t{2} << 30;  // the most bytes of a trial's folder that travel
};

}  // namespace sweep
