#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/environment.h"
#include "orchestrator/base/file.h"
#include "orchestrator/base/units.h"
#include "orchestrator/model/objective.h"
#include "orchestrator/model/space.h"

namespace sweep {

// All that is needed to read a sweep again.
struct SweepSource {
  fs::path path;                       // as messages show it
  std::string text;                    // UTF-8
  std::vector<std::string> overrides;  // KEY=VALUE
};

// What one attempt may use.
struct Limits {
  std::optional<Seconds> timeout;
  std::optional<Seconds> stall_timeout;
  std::optional<std::int64_t> memory_bytes;
  Seconds grace = 10;
  std::int64_t log_bytes = std::int64_t{16} << 20;
};

// A checked sweep file.
struct SweepSpec {
  SweepSource source;
  std::string name;
  std::string description;

  std::string program;
  std::vector<std::string> command;  // with its macros; never empty when there is a program
  Variables env;                     // likewise
  fs::path workdir;                  // absolute
  bool starts_in_trial_folder = false;

  bool injects_globals = false;
  std::vector<std::string> preload;
  std::vector<std::string> scrape;

  Space space;
  std::optional<Objective> objective;
  std::optional<std::int64_t> run_cap;
  std::int64_t seed = 0;

  int jobs = 1;
  std::optional<int> threads;
  std::optional<double> gpus;
  Limits limits;
  int retries = 0;
  std::optional<int> max_failures;

  std::int64_t planned_trials() const { return run_cap && *run_cap < space.size() ? *run_cap : space.size(); }
};

}  // namespace sweep
