#pragma once

// What `plan`, `run` and `resume` share.

#include "orchestrator/app/claim.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/config/sweep_file.h"

namespace sweep {

struct CheckedSweep : LoadedSweep {
  std::vector<std::string> heavy_imports;
};

// Prints the warnings about the file and its script. --sweep, if given, replaces the file's name.
CheckedSweep load_with_warnings(const SweepSource& source, Purpose purpose,
                                const std::optional<std::string>& name);

Option set_option(std::vector<std::string>& overrides);

class RunningCommand : public Command {
 protected:
  std::vector<Option> running_options();

  bool retries_failed() const { return claim_options_.retry_failed; }

  // Runs what is missing, shows the leaders, and returns the exit status.
  int run_missing(SweepSource source, const std::optional<std::string>& name, const CommonOptions& common);

 private:
  std::optional<std::int64_t> jobs_;
  std::vector<std::string> overrides_;
  ClaimOptions claim_options_;
};

}  // namespace sweep
