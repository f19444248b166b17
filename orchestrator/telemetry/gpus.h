#pragma once

#include <string>
#include <vector>

#include "orchestrator/base/environment.h"

namespace sweep {

// The GPUs that a trial with these extra variables would see, each as CUDA_VISIBLE_DEVICES names it.
// Without that variable, NVIDIA's management library is asked, if it is installed.
std::vector<std::string> visible_gpus(const Variables& variables);

}  // namespace sweep
