#pragma once

// Which code a sweep's trials ran.

#include <map>

#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// Finds or adds the row for a set of hashes, and remembers the last one.
class CodeIds {
 public:
  CodeIds(Database& database, std::int64_t sweep_id) : database_(database), sweep_id_(sweep_id) {}

  Value id_of(const Fields& hashes);       // null if there are none
  void forget() { last_hashes_.clear(); }  // call it after a rollback

 private:
  Database& database_;
  std::int64_t sweep_id_;
  std::string last_hashes_;
  Value last_id_;
};

void record_run_code(Database& database, const StoredSweep& sweep, const Snapshot& snapshot,
                     const std::optional<std::string>& git_diff);

// For each file that differs between the current trials with results: the trials that ran each version.
using TrialsByVersion = std::map<std::string, std::vector<std::int64_t>>;
std::map<std::string, TrialsByVersion> changed_files(const SweepReader& reader);

}  // namespace sweep
