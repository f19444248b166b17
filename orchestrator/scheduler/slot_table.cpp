#include "orchestrator/scheduler/slot_table.h"

namespace sweep {

int SlotTable::add(Attempt attempt) {
  int slot = 0;
  for (auto each = entries_.begin(); each != entries_.end() && each->first == slot; ++each) ++slot;
  entries_.emplace(slot, Entry{std::move(attempt)});
  return slot;
}

std::vector<int> SlotTable::occupied_slots() const {
  std::vector<int> slots;
  slots.reserve(entries_.size());
  for (const auto& [slot, entry] : entries_) slots.push_back(slot);
  return slots;
}

}  // namespace sweep
