#pragma once

#include "support/project.h"

namespace sweep::test {

inline const std::string kOnSlurm = "executor: slurm\nslurm: {poll: 1s, file_wait: 3s}\n";

// The fixture for tests on the real two-node Slurm that scripts/with-slurm starts.
class Cluster : public Project {
 protected:
  Cluster() { variables_["PATH"] += ":" + environment_variable("CLUSTER").value() + "/bin"; }

  // One line for each job in the queue, in the order of their ids. By default it is the job's state.
  std::string queue(const std::string& format = "%T") { return output_of("squeue -h -S i -o " + format); }
  bool wait_for_queue(const std::string& states) {
    return eventually(
        [&] { return sh("squeue -h -S i -o %T").out == (states.empty() ? "" : states + "\n"); });
  }
  std::string submitted_job_count() { return output_of("squeue -h -t all | wc -l"); }
  // The Slurm job id of the trial's latest attempt.
  std::string job_of(int trial) {
    return sql("SELECT slurm_job FROM attempts WHERE trial = " + std::to_string(trial) +
               " ORDER BY attempt DESC LIMIT 1");
  }

  // One trial, which waits in its first attempt, saves a checkpoint on SIGTERM, and finishes from it.
  void write_checkpointing_sweep(const std::string& settings = kOnSlurm) {
    write_sweep(settings + "metric: loss\nparameters: {x: 1}",
                R"([ "$SWEEP_ATTEMPT" = 1 ] || { report 3 0.3; exit; }
                   trap 'echo >> signals; report 2 0.2; exit 0' TERM; report 1 0.1; await never)");
  }
  bool wait_for_first_epoch() { return wait_for_sql("SELECT state, epochs FROM trials", "running|1"); }
};

}  // namespace sweep::test
