#include "orchestrator/store/scratch_trial.h"

#include <utility>

#include "orchestrator/store/timelines.h"

namespace sweep {

ScratchTrial::ScratchTrial(const Host& host) : database_(host) {
  database_.execute("INSERT INTO sweep_record (id, name, created_at, run_id) VALUES (?1, '', '', ?2)",
                    {sweep_.id, sweep_.run.id});
  add(AttemptBegun());
}

void ScratchTrial::add(decltype(JournalEntry::event) event) {
  constexpr std::size_t kEntriesPerCommit = 2000;
  unwritten_.push_back({0, 1, std::move(event)});
  if (unwritten_.size() == kEntriesPerCommit) writer_.write(std::exchange(unwritten_, {}), false);
}

SweepReader ScratchTrial::finish() {
  writer_.write(std::exchange(unwritten_, {}), false);
  // Some names may have been reported only in epochs that were then superseded.
  database_.execute("DELETE FROM metric_name WHERE id NOT IN (SELECT name_id FROM metric_record)");
  return {database_, sweep_};
}

Timeline ScratchTrial::finish_as_timeline() {
  Timeline timeline = load_timeline(finish(), 0);
  timeline.trial.reset();
  return timeline;
}

}  // namespace sweep
