#include "orchestrator/config/keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

bool contains(const std::vector<std::string>& keys, const std::string& key) {
  return std::ranges::find(keys, key) != keys.end();
}

}  // namespace

std::vector<std::string> KeySet::all() const {
  std::vector<std::string> keys = supported;
  for (const auto* more : {&silent, &ignored, &refused}) keys.insert(keys.end(), more->begin(), more->end());
  return keys;
}

bool KeySet::knows(const std::string& key) const {
  return contains(all(), key);
}

const KeySet& sweep_keys() {
  static const KeySet kKeys = {
      .supported = {"name",         "description",   "program", "command", "parameters", "method",
                    "metric",       "run_cap",       "seed",    "jobs",    "threads",    "gpus",
                    "timeout",      "stall_timeout", "memory",  "grace",   "log_limit",  "retries",
                    "max_failures", "env",           "workdir", "cwd",     "executor",   "inject",
                    "preload",      "scrape"},
      .silent = {"entity", "project", "apiVersion", "controller", "job", "image_uri", "scheduler", "launch"},
      .ignored = {"early_terminate", "slurm"},
      .refused = {"exclude", "zip", "repeats"},
  };
  return kKeys;
}

const KeySet& metric_keys() {
  static const KeySet kKeys = {
      .supported = {"name", "goal", "summary"},
      .silent = {"impute", "impute_while_running"},
      .ignored = {"target"},
  };
  return kKeys;
}

const KeySet& parameter_keys() {
  static const KeySet kKeys = {
      .supported = {"value", "values", "min", "max", "step", "q", "distribution", "default"},
      .ignored = {"probabilities", "mu", "sigma"},
      .refused = {"when", "parameters"},
  };
  return kKeys;
}

void check_keys(const Node& map, const KeySet& keys, Diagnostics& diagnostics) {
  for (const Node& entry : map.children) {
    const std::string key = in_quotes(entry.key);
    if (contains(keys.refused, entry.key)) {
      diagnostics.fail(entry.key_where, fmt::format("this release does not support {}; remove it", key));
    } else if (contains(keys.ignored, entry.key)) {
      diagnostics.warn(entry.key_where, fmt::format("{} has no effect in this release", key));
    } else if (!keys.knows(entry.key)) {
      const std::string hint = suggestion(entry.key, keys.all());
      if (!hint.empty() || entry.key_where.override_index >= 0) {
        diagnostics.fail(entry.key_where, fmt::format("unknown key {}{}", key, hint));
      }
      diagnostics.warn(entry.key_where, fmt::format("unknown key {} is ignored", key));
    }
  }
}

}  // namespace sweep
