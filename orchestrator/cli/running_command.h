#pragma once

// What `plan`, `run`, `resume` and `replicate` share.

#include "orchestrator/app/claim.h"
#include "orchestrator/app/prepare_run.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/config/sweep_file.h"
#include "orchestrator/views/event_stream.h"

namespace sweep {

Option make_set_option(std::vector<std::string>& overrides);

void prepare_signals_for_run();

// The base of `run` and `resume`.
class RunningCommand : public Command {
 public:
  int run(const CommonOptions& common) final;

 protected:
  // Finds the sweep file, and calls `run_missing`.
  virtual int find_and_run(const CommonOptions& common) = 0;

  std::vector<Option> running_options();

  bool retries_failed() const { return claim_options_.retry_failed; }

  // Runs the trials that have not finished, shows the best ones, and returns the exit status.
  int run_missing(SweepSource source, const std::optional<std::string>& name, const CommonOptions& common);

 private:
  std::optional<std::int64_t> jobs_;
  std::vector<std::string> overrides_;
  ClaimOptions claim_options_;
  std::optional<std::string> events_path_;
  std::optional<EventStream> events_;
  std::optional<std::int64_t> parent_;
};

}  // namespace sweep
