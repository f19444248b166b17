#pragma once

#include "orchestrator/config/node.h"
#include "orchestrator/model/ray_settings.h"

namespace sweep {

// `ray` is the key's node, or null.
RaySettings read_ray(const Node* ray, Diagnostics& diagnostics);

}  // namespace sweep
