#pragma once

// The points of `sweep add`.

#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/store/database.h"

namespace sweep {

void insert_added_point(Database& database, std::int64_t sweep_id, const Fields& given,
                        const RequestedPoint& point);

// Reads the sweep's points in order, each once. It skips those that do not fit the space.
class AddedPointReader {
 public:
  // `space` must outlive it.
  AddedPointReader(std::int64_t sweep_id, const Space& space) : sweep_id_(sweep_id), space_(&space) {}

  std::vector<RequestedPoint> read_new(Database& database);

 private:
  std::int64_t sweep_id_;
  const Space* space_;
  std::int64_t last_id_ = 0;
};

// Works out their keys for a new space. A point that no longer fits is kept if it has run, as its trial is.
// Otherwise it is dropped, and its given values are returned. Call it inside a transaction.
std::vector<Fields> update_added_points(Database& database, std::int64_t sweep_id, const Space& space);

// Tells the views of a new total, unless the search has ended.
void update_planned_trials(Database& database, std::int64_t sweep_id, const SweepSpec& spec);

// How many have no trial yet.
std::int64_t count_waiting_points(Database& database, std::int64_t sweep_id);

}  // namespace sweep
