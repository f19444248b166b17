#pragma once

#include "orchestrator/exec/local/slots.h"
#include "orchestrator/exec/slurm/login_node.h"

namespace sweep::slurm {

// Whether trials are steps of the allocation that we are in, and not jobs of their own.
bool runs_as_steps(const SweepSpec& spec);

// The options of sbatch that come from the sweep file.
std::vector<std::string> job_request(const SweepSpec& spec);

// How many trials run at once. Throws EnvironmentError when Slurm's commands are missing, or no trial fits
// the allocation.
SlotPlan plan_cluster_slots(const SweepSpec& spec);

// What each step asks of the allocation.
struct StepSize {
  int cpus = 1;
  int gpus = 0;
};

// Builds the command lines for Slurm. No shell interprets them, and they hold no parameter values.
class Commands {
 public:
  // `created_at` goes into job names, to tell this sweep from an earlier one in the same folder.
  Commands(const SweepSpec& spec, const fs::path& sweep_folder, const std::string& created_at, StepSize step);

  // Throws EnvironmentError.
  void write_job_script() const;

  CommandLine sbatch(const std::string& key) const;
  // For a message: what we asked Slurm for, and which keys of the sweep file change it.
  std::string request_hint() const;
  CommandLine srun(const std::string& key) const;
  static CommandLine squeue();
  static CommandLine scancel(const std::vector<std::string>& jobs);

  // A job's name is this, and then its attempt's key.
  const std::string& name_prefix() const { return name_prefix_; }
  const fs::path& folder() const { return folder_; }
  const fs::path& program() const { return program_; }

 private:
  std::vector<std::string> shared_options(const char* command, const std::string& key) const;
  void add_agent(std::vector<std::string>& words, const std::string& key) const;

  const SweepSpec& spec_;
  StepSize step_;
  fs::path folder_;
  fs::path program_ = own_executable();
  std::string name_prefix_;
};

}  // namespace sweep::slurm
