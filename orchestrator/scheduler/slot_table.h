#pragma once

#include <map>
#include <vector>

#include "orchestrator/ports/clock.h"
#include "orchestrator/scheduler/attempt.h"

namespace sweep {

// Which attempt is in each of the executor's slots.
class SlotTable {
 public:
  // An attempt holds its slot from when it is written to the journal until its exit has been judged.
  struct Entry {
    Attempt attempt;
    bool is_running = false;  // the executor has it
    Clock::Timer signal_race_timer;
  };

  explicit SlotTable(int capacity) : capacity_(capacity) {}

  bool is_empty() const { return entries_.empty(); }
  bool is_full() const { return std::ssize(entries_) >= capacity_; }

  // Returns the slot, which is the lowest free one. Adopted attempts may be added beyond the capacity.
  int add(Attempt attempt);
  Attempt remove(int slot) { return std::move(entries_.extract(slot).mapped().attempt); }
  Entry& at(int slot) { return entries_.at(slot); }

  std::vector<int> occupied_slots() const;

 private:
  int capacity_;
  std::map<int, Entry> entries_;
};

}  // namespace sweep
