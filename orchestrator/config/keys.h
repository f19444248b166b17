#pragma once

// Every key of a sweep file. A test keeps schemas/sweep.schema.json in step with these lists.

#include <string>
#include <vector>

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"

namespace sweep {

struct KeySet {
  std::vector<std::string> supported;
  std::vector<std::string> ignored;  // W&B's own business

  std::vector<std::string> all() const;
  bool is_known(const std::string& key) const;
};

const KeySet& sweep_keys();
const KeySet& metric_keys();
const KeySet& parameter_keys();
const KeySet& early_stopping_keys();
const KeySet& slurm_keys();

// Fails on a slip for a known key, and warns of other unknown ones.
void check_keys(const Node& map, const KeySet& keys, Diagnostics& diagnostics);

}  // namespace sweep
