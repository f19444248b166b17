#include "orchestrator/store/run_time.h"

namespace sweep {

// A run that had no budget did not count its time, so its times of day must do.
Seconds seconds_run(Database& database, std::int64_t sweep_id) {
  return database
      .value(R"(SELECT total(max(0, coalesce(seconds, 86400 * (coalesce(julianday(ended_at),
                  (SELECT max(julianday(a.started_at) + coalesce(a.seconds, 0) / 86400) FROM attempt_record AS a
                   WHERE a.sweep_id = ?1 AND a.run_id = r.id)) - julianday(started_at)))))
                FROM run_record AS r WHERE sweep_id = ?1)",
             {sweep_id})
      .real();
}

}  // namespace sweep
