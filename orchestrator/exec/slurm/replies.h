#pragma once

#include "orchestrator/model/state.h"
#include "orchestrator/platform/background_command.h"

namespace sweep::slurm {

// What Slurm's commands print, and what it means.

// The controller is down or too busy, and may or may not have done what was asked.
bool is_unanswered(const CommandResult& result);

bool exceeds_allocation(const CommandResult& srun);

struct Submission {
  enum class Outcome {
    kAccepted,
    kOverLimit,   // there is no job; later there may be room
    kUnanswered,  // there may be a job
    kRefused,
  };

  Outcome outcome = Outcome::kRefused;
  std::string job;
};

Submission read_submission(const CommandResult& sbatch);

struct ListedJob {
  std::string id;
  std::string state;
  std::string key;
  std::string reason;

  bool is_over() const;
  bool is_waiting() const;
  // Its reason says that no amount of waiting will let it start.
  bool is_hopeless() const;
  bool waits_for_its_turn() const;
  bool has_passing_reason() const;
};

// The jobs whose names start so.
std::vector<ListedJob> read_listing(std::string_view squeue, std::string_view name_start);

struct JobEnd {
  std::string state;  // empty when Slurm has forgotten the job
  std::string words;  // the end of what Slurm wrote into its output

  // None when Slurm did not end it, or does not say so.
  std::optional<Reason> reason() const;
  std::string describe() const;
};

// The last few lines, as one.
std::string gist_of(std::string_view output);

}  // namespace sweep::slurm
