#pragma once

// Parsers for what Slurm's commands print.

#include "orchestrator/model/state.h"
#include "orchestrator/platform/background_command.h"

namespace sweep::slurm {

// The controller is down or too busy, and may or may not have done what was asked.
bool is_controller_unreachable(const CommandResult& result);

// The step asked for more than the allocation has, so trying again cannot help.
bool exceeds_allocation(const CommandResult& srun);

struct Submission {
  enum class Outcome {
    kAccepted,
    kOverLimit,   // no job was created, but one may be once others have ended
    kClosed,      // no job was created, because the partition or the cluster takes none for now
    kUnanswered,  // a job may or may not have been created
    kRefused,     // the request itself is wrong
  };

  Outcome outcome = Outcome::kRefused;
  std::string job;
};

Submission read_submission(const CommandResult& sbatch);

// A line of squeue's output.
struct ListedJob {
  std::string id;
  std::string state;
  std::string key;
  std::string reason;

  bool is_over() const;
  bool is_waiting() const;
  // These classify `reason`, which is Slurm's explanation of why the job is waiting.
  bool can_never_start() const;
  bool is_ordinary_queueing() const;
  bool has_transient_reason() const;
};

// The jobs whose names have this prefix. The rest of a name is the job's key.
std::vector<ListedJob> read_listing(std::string_view squeue, std::string_view name_prefix);

// How a job or a step ended, according to Slurm.
struct JobEnd {
  std::string state;   // empty when Slurm has forgotten the job
  std::string output;  // the end of the job's output file, where Slurm writes its messages

  // Why Slurm ended it. Nothing if Slurm did not, or does not say.
  std::optional<Reason> reason() const;
  std::string describe() const;
};

// A failed command's output, for a message.
std::string error_text(const CommandResult& result);

// The last few lines, joined into one.
std::string summarize_output(std::string_view output);

}  // namespace sweep::slurm
