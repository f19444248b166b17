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

// Words what we ask of Slurm. No shell reads any of it, and no parameter's value is in it.
class Commands {
 public:
  // `birth` tells this sweep from an earlier one in the same folder.
  Commands(const SweepSpec& spec, const fs::path& sweep_folder, const std::string& birth);

  // Throws EnvironmentError.
  void write_job_script() const;

  CommandLine sbatch(const std::string& key) const;
  std::string mend_for_request() const;
  CommandLine srun(const std::string& key) const;
  static CommandLine squeue();
  static CommandLine scancel(const std::vector<std::string>& jobs);

  // A job's name is this, and then its attempt's key.
  const std::string& name_start() const { return name_start_; }
  const fs::path& folder() const { return folder_; }
  const fs::path& program() const { return program_; }

 private:
  std::vector<std::string> shared_options(const char* command, const std::string& key) const;
  void add_agent(std::vector<std::string>& words, const std::string& key) const;

  const SweepSpec& spec_;
  fs::path folder_;
  fs::path program_ = own_executable();
  std::string name_start_;
};

}  // namespace sweep::slurm
