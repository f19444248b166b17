#pragma once

// The settings that affect a sweep's results, such as its command and its metric. If one changes, new trials
// may not be comparable with the stored ones.

#include <string>
#include <vector>

#include "orchestrator/model/sweep_spec.h"

namespace sweep {

Fields result_settings_of(const SweepSpec& spec);

struct SettingChange {
  std::string setting;
  std::string before;
  std::string after;
  bool needs_consent = false;  // by --accept-changes. Otherwise the change only gets a warning
};

std::vector<SettingChange> changed_settings(const Fields& stored, const Fields& wanted);

// A change of `early_terminate` is no `SettingChange`, since it applies only from now on.
bool has_pruning_changed(const Fields& stored, const SweepSpec& spec);

}  // namespace sweep
