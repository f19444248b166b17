#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "orchestrator/model/events.h"

namespace sweep {

// An attempt is about to start. The first attempt also creates its trial.
struct AttemptBegun {
  std::int64_t key = 0;
  std::int64_t seed = 0;
  Point point;
  std::string started_at;
  int repeat = 0;
  bool is_queued = false;  // it waits in a cluster's queue until its launch
};

// A cluster has given the attempt a job id.
struct JobAssigned {
  std::string job;
};

// No new trial will be created, because the target is reached or no point is left.
struct SearchEnded {};

// How long this run has taken so far, for `time_budget`.
struct RunTime {
  Seconds seconds = 0;
};

struct AttemptEnded {
  Exit exit;
  Verdict verdict;
  int failures = 0;  // of the trial so far
  std::vector<std::string> pruning_warnings;
  bool wants_assessment = false;  // the journal's owner then passes it to `Scheduler::on_assessed`
};

// For a trial whose end was written before the pruner could be told of it.
struct PruningWarnings {
  std::vector<std::string> texts;
};

struct JournalEntry {
  std::int64_t trial = 0;
  int attempt = 0;
  std::variant<AttemptBegun, JobAssigned, Launch, EpochReport, StepReport, UsageReport, StepWindow,
               AttemptEnded, PruningWarnings, SearchEnded, RunTime>
      event;
};

// Roughly how much work and memory the entry takes, where an ordinary one takes 1.
inline std::size_t weight_of(const JournalEntry& entry) {
  const auto* steps = std::get_if<StepReport>(&entry.event);
  return steps == nullptr ? 1 : 1 + steps->figures.size() / 4;
}

// Where the scheduler records what happens. Entries are stored in order. It is called on the event loop's
// thread, and does not throw: an implementation reports failures to its own owner.
class Journal {
 public:
  virtual ~Journal() = default;
  // Returns before the entry is stored.
  virtual void write(JournalEntry entry) = 0;

  // Calls back on the loop, never at once, when the entries so far would survive a crash of this process.
  // It also calls back if they cannot be stored for now; see `Recorder`.
  virtual void when_written(std::function<void()> callback) = 0;

  // A message if the store is no longer where the run expects it. The trials' files have probably moved too.
  virtual std::optional<std::string> check_location() const { return std::nullopt; }
};

}  // namespace sweep
