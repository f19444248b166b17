#pragma once

#include <string>
#include <unordered_map>

#include "orchestrator/store/database.h"

namespace sweep {

// Gives each of a sweep's metric names its id, adding the name if it is new.
class MetricIds {
 public:
  MetricIds(Database& database, std::int64_t sweep_id) : database_(database), sweep_id_(sweep_id) {}

  std::int64_t id_of(const std::string& name) {
    std::int64_t& id = ids_[name];
    if (id != 0) return id;
    database_.execute("INSERT OR IGNORE INTO metric_name (sweep_id, name) VALUES (?, ?)", {sweep_id_, name});
    return id = database_
                    .value("SELECT id FROM metric_name WHERE sweep_id = ? AND name = ?", {sweep_id_, name})
                    .integer()
                    .value();
  }

  // Call it after a rollback.
  void forget() { ids_.clear(); }

 private:
  Database& database_;
  std::int64_t sweep_id_;
  std::unordered_map<std::string, std::int64_t> ids_;
};

}  // namespace sweep
