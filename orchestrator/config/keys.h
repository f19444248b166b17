#pragma once

// Every key of a sweep file. A test keeps schemas/sweep.schema.json in step with these lists.

#include <string>
#include <vector>

#include "orchestrator/config/diagnostics.h"
#include "orchestrator/config/node.h"

namespace sweep {

// The keys that one map of a sweep file may have.
struct KeySet {
  std::vector<std::string> supported;
  std::vector<std::string> ignored;  // keys for W&B's service, accepted without a warning

  std::vector<std::string> all() const;
  bool is_known(const std::string& key) const;
};

const KeySet& sweep_keys();
const KeySet& metric_keys();
const KeySet& parameter_keys();
const KeySet& early_stopping_keys();
const KeySet& slurm_keys();
const KeySet& ray_keys();

// Fails on an unknown key that looks like a typo of a known one, or comes from --set. Warns of other unknown
// keys.
void check_keys(const Node& map, const KeySet& keys, Diagnostics& diagnostics);

// After `check_keys` has failed, lets the rest of the file be checked as it was probably meant.
void correct_misspelt_keys(Node& map, const KeySet& keys);

}  // namespace sweep
