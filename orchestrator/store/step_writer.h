#pragma once

#include <span>

#include "orchestrator/model/events.h"
#include "orchestrator/store/metric_ids.h"

namespace sweep {

// Turns step reports into rows, inside the caller's transaction. Its methods throw DatabaseError.
class StepWriter {
 public:
  StepWriter(Database& database, std::int64_t sweep_id, MetricIds& ids)
      : database_(database), sweep_id_(sweep_id), ids_(ids) {}

  void add(std::int64_t trial, const StepReport& report);
  void end_attempt(std::int64_t trial) { earlier_seconds_.erase(trial); }

 private:
  struct NumberedFigure {
    std::int64_t name_id;
    const StepFigure* figure;
  };

  void insert(std::int64_t trial, std::span<NumberedFigure> figures);

  Database& database_;
  std::int64_t sweep_id_;
  MetricIds& ids_;
  std::unordered_map<std::int64_t, Seconds>
      earlier_seconds_;  // by trial, up to the step that it resumed from
};

}  // namespace sweep
