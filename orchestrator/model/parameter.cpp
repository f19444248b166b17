#include "orchestrator/model/parameter.h"

#include <algorithm>

#include "orchestrator/base/text.h"

namespace sweep {

bool is_epoch_count(std::string_view parameter) {
  std::string name = lowercase(parameter.substr(parameter.rfind('.') + 1));
  std::ranges::replace(name, '-', '_');
  return name == "epochs" || name == "n_epochs" || name == "num_epochs" || name == "max_epochs";
}

}  // namespace sweep
