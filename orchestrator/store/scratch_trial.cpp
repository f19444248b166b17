#include "orchestrator/store/scratch_trial.h"

#include <utility>

#include "orchestrator/store/deletion.h"
#include "orchestrator/store/figure_update.h"
#include "orchestrator/store/timelines.h"

namespace sweep {

ScratchTrial::ScratchTrial(const Host& host) : database_(host) {
  database_.execute("INSERT INTO sweep_record (id, name, created_at, run_id) VALUES (?1, '', '', ?2)",
                    {sweep_.id, sweep_.run.id});
  clear();
}

void ScratchTrial::clear() {
  delete_all_trials(database_);
  writer_.emplace(database_, sweep_);
  unwritten_.clear();
  unwritten_weight_ = 0;
  attempt_ = 1;
  add(AttemptBegun());
}

void ScratchTrial::add(decltype(JournalEntry::event) event) {
  constexpr std::size_t kEntriesPerCommit = 2000;
  unwritten_weight_ += weight_of(unwritten_.emplace_back(JournalEntry{0, attempt_, std::move(event)}));
  if (unwritten_weight_ < kEntriesPerCommit) return;
  writer_->write(std::exchange(unwritten_, {}), false);
  unwritten_weight_ = 0;
}

SweepReader ScratchTrial::finish() {
  writer_->write(std::exchange(unwritten_, {}), false);
  // Some names may have been reported only in epochs that were then superseded.
  remove_unused_metric_names({database_, sweep_});
  return {database_, sweep_};
}

Timeline ScratchTrial::finish_as_timeline() {
  Timeline timeline = load_timeline(finish(), 0);
  timeline.trial.reset();
  return timeline;
}

}  // namespace sweep
