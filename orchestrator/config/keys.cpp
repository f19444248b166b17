#include "orchestrator/config/keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/config/error_list.h"

namespace sweep {
namespace {

bool contains(const std::vector<std::string>& keys, const std::string& key) {
  return std::ranges::find(keys, key) != keys.end();
}

// If `key` is another tool's name for one of our keys, returns a hint that names ours.
std::string equivalent_key_hint(const std::string& key) {
  static const std::map<std::string, std::string> kNames = {{"sampler", "method"},
                                                            {"n_trials", "run_cap"},
                                                            {"num_samples", "run_cap"},
                                                            {"count", "run_cap"},
                                                            {"pruner", "early_terminate"},
                                                            {"direction", "metric.goal"},
                                                            {"goal", "metric.goal"},
                                                            {"target", "metric.target"},
                                                            {"n_warmup_steps", "early_terminate.min_iter"},
                                                            {"directions", "metric"},
                                                            {"time_budget_s", "time_budget"},
                                                            {"points_to_evaluate", "start_with"},
                                                            {"runtime_env", "ray.runtime_env"},
                                                            {"partition", "slurm.partition"},
                                                            {"account", "slurm.account"}};
  return kNames.contains(key) ? fmt::format("; the equivalent key is '{}'", kNames.at(key)) : "";
}

}  // namespace

std::vector<std::string> KeySet::all() const {
  std::vector<std::string> keys = supported;
  keys.insert(keys.end(), ignored.begin(), ignored.end());
  return keys;
}

bool KeySet::is_known(const std::string& key) const {
  return contains(all(), key);
}

const KeySet& sweep_keys() {
  static const KeySet kKeys = {
      .supported = {"name",         "description",   "program",         "command",
                    "parameters",   "method",        "metric",          "run_cap",
                    "seed",         "jobs",          "threads",         "gpus",
                    "timeout",      "stall_timeout", "memory",          "grace",
                    "log_limit",    "retries",       "max_failures",    "env",
                    "workdir",      "cwd",           "executor",        "inject",
                    "preload",      "scrape",        "early_terminate", "exclude",
                    "zip",          "repeats",       "slurm",           "capture",
                    "metric_files", "config_file",   "snapshot",        "constraints",
                    "start_with",   "learn_from",    "time_budget",     "profile",
                    "ray",          "keep"},
      .ignored = {"entity", "project", "apiVersion", "controller", "job", "image_uri", "scheduler", "launch",
                  "kind", "docker_image_uri"},
  };
  return kKeys;
}

const KeySet& metric_keys() {
  static const KeySet kKeys = {
      .supported = {"name", "goal", "summary", "folds", "target"},
      .ignored = {"impute", "impute_while_running"},
  };
  return kKeys;
}

const KeySet& parameter_keys() {
  static const KeySet kKeys = {
      .supported = {"value", "values", "min", "max", "step", "q", "distribution", "default", "probabilities",
                    "mu", "sigma", "a", "b", "when", "parameters", "compute"},
  };
  return kKeys;
}

const KeySet& early_stopping_keys() {
  static const KeySet kKeys = {
      .supported = {"type", "min_iter", "max_iter", "s", "eta", "strict", "min_trials", "patience",
                    "min_delta", "unit"},
  };
  return kKeys;
}

const KeySet& slurm_keys() {
  static const KeySet kKeys = {
      .supported = {"partition", "account", "time", "options", "mode", "poll", "file_wait"}};
  return kKeys;
}

const KeySet& ray_keys() {
  static const KeySet kKeys = {.supported = {"address", "resources", "runtime_env", "folder_limit"}};
  return kKeys;
}

void check_keys(const Node& map, const KeySet& keys, Diagnostics& diagnostics) {
  ErrorList errors;
  for (const Node& entry : map.children) {
    const std::string key = in_quotes(entry.key);
    if (!keys.is_known(entry.key)) {
      const std::string hint = did_you_mean(entry.key, keys.all());
      if (!hint.empty() || entry.key_where.override_index >= 0) {
        errors.attempt(
            [&] { diagnostics.fail(entry.key_where, fmt::format("unknown key {}{}", key, hint)); });
      }
      diagnostics.warn(entry.key_where,
                       fmt::format("unknown key {} is ignored{}", key, equivalent_key_hint(entry.key)));
    }
  }
  errors.throw_if_any();
}

void correct_misspelt_keys(Node& map, const KeySet& keys) {
  for (Node& entry : map.children) {
    const auto meant = keys.is_known(entry.key) ? std::nullopt : closest(entry.key, keys.all());
    if (meant && map.find(*meant) == nullptr) entry.key = *meant;
  }
}

}  // namespace sweep
