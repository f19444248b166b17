#include "orchestrator/model/parameter.h"

#include <algorithm>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

std::string last_part_of(std::string_view parameter) {
  std::string name = lowercase(parameter.substr(parameter.rfind('.') + 1));
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace

bool is_epoch_count(std::string_view parameter) {
  const std::string name = last_part_of(parameter);
  return name == "epochs" || name == "n_epochs" || name == "num_epochs" || name == "max_epochs";
}

bool names_a_seed(std::string_view parameter) {
  const std::string name = last_part_of(parameter);
  return name == "seed" || name == "random_seed" || name == "random_state" || name == "seed_everything";
}

}  // namespace sweep
