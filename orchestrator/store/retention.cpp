#include "orchestrator/store/retention.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "orchestrator/store/annotations.h"
#include "orchestrator/store/ranking.h"

namespace sweep {
namespace {

// A trial that has plateaued has its final value. One pruned for another reason has only an early one.
constexpr const char* kHasFinalValue = "state = 'completed' OR reason = 'patience'";

// From the best to the worst. Under `repeats`, a point may come twice.
std::vector<std::int64_t> ranked_trials(const SweepReader& reader, std::int64_t count, bool with_outdated) {
  std::vector<std::int64_t> trials;
  for (const char* where : {kHasFinalValue, "state = 'pruned' AND reason != 'patience'"}) {
    const Ranking ranking = rank_trials(reader, {.count = count,
                                                 .where = where,
                                                 .with_outdated = with_outdated,
                                                 .with_pruned = true,
                                                 .with_infeasible = true});
    for (const RankingRow& row : ranking.rows) trials.push_back(row.trials.front());
  }
  return trials;
}

// Those that must stay whatever else is better: what `sweep top` shows first, the front of all the final
// values, and the leaders that new seeds have not ruled out.
std::vector<std::int64_t> leading_trials(const SweepReader& reader, bool with_outdated) {
  const std::int64_t count = reader.sweep().other_objectives.empty() ? 1 : INT64_MAX;
  std::vector<std::int64_t> trials;
  for (const bool with_plateaued : {false, true}) {
    const RankingRequest request{.count = count,
                                 .where = with_plateaued ? kHasFinalValue : "1",
                                 .with_outdated = with_outdated,
                                 .with_pruned = with_plateaued};
    for (const RankingRow& row : rank_leaders(reader, request).rows) trials.push_back(row.trials.front());
  }
  const Value verdict = load_replication_verdict(reader);
  for (const Value& row : field(verdict.fields(), "rows").items()) {
    const std::string standing = field(row.fields(), "verdict").argument();
    if (standing == "best" || standing == "tied")
      trials.push_back(field(row.fields(), "trial").integer().value_or(-1));
  }
  return trials;
}

}  // namespace

std::vector<std::int64_t> trials_beyond_best(const SweepReader& reader, std::int64_t keep,
                                             bool with_outdated) {
  const StoredSweep& sweep = reader.sweep();
  std::map<std::int64_t, std::string> point_of;
  std::map<std::string, int> finished_repeats;
  reader.database().each_row(
      R"(SELECT trial, CASE WHEN ?3 = 1 THEN trial ELSE coalesce(position, params) END, position IS NULL FROM trial_record
         WHERE sweep_id = ?1 AND state IN ('completed', 'pruned', 'failed') AND (position IS NOT NULL OR ?2))",
      {sweep.id, with_outdated, sweep.repeats}, [&](const Row& row) {
        // An outdated point will get no more repeats.
        finished_repeats[point_of[row.integer(0)] = row.text(1)] += row.integer(2) != 0 ? sweep.repeats : 1;
      });
  std::set<std::string> kept;
  if (keep > 0) {
    std::vector<std::int64_t> order =
        sweep.objective ? ranked_trials(reader, keep, with_outdated) : std::vector<std::int64_t>();
    if (order.empty()) return {};
    for (const auto& [trial, point] : point_of) order.push_back(trial);
    for (const std::int64_t trial : order) {
      if (std::ssize(kept) < keep) kept.insert(point_of.at(trial));
    }
    for (const std::int64_t trial : leading_trials(reader, with_outdated)) {
      if (point_of.contains(trial)) kept.insert(point_of.at(trial));
    }
  }
  std::vector<std::int64_t> beyond;
  for (const auto& [trial, point] : point_of) {
    if (!kept.contains(point) && finished_repeats.at(point) >= sweep.repeats) beyond.push_back(trial);
  }
  return beyond;
}

bool was_stopped_by_limit(const SweepReader& reader, std::int64_t trial) {
  return !reader.database()
              .value(
                  "SELECT 1 FROM trial_record WHERE sweep_id = ?1 AND trial = ?2 AND reason IN ('timeout', "
                  "'stalled', 'memory')",
                  {reader.sweep().id, trial})
              .is_null();
}

bool is_finished(const SweepReader& reader, std::int64_t trial) {
  const Value state = reader.database().value(
      "SELECT state FROM trial_record WHERE sweep_id = ?1 AND trial = ?2", {reader.sweep().id, trial});
  return is_final(state_named(state.argument()).value_or(State::kPending));
}

std::vector<std::int64_t> discarded_attempts(const SweepReader& reader, std::int64_t trial) {
  std::vector<std::int64_t> attempts;
  reader.database().each_row(
      "SELECT attempt FROM attempt_record WHERE sweep_id = ?1 AND trial = ?2 AND is_discarded",
      {reader.sweep().id, trial}, [&](const Row& row) { attempts.push_back(row.integer(0)); });
  return attempts;
}

void discard_results(const SweepReader& reader, std::int64_t trial) {
  const auto change = [&](const std::string& sql) {
    reader.database().execute(sql + " WHERE sweep_id = ?1 AND trial = ?2", {reader.sweep().id, trial});
  };
  for (const char* table : {"metric", "step", "window", "epoch", "usage", "fold", "warning", "profile"})
    change(fmt::format("DELETE FROM {}_record", table));
  withdraw_replication_verdict(reader, trial);
  change("UPDATE attempt_record SET is_discarded = 1");
  change(
      R"(UPDATE trial_record SET state = 'pending', reason = NULL, objective = NULL, seconds = NULL, failures = 0,
              numbering = 0, logs_from_zero = 0, best_step = NULL, feasible = NULL, units = NULL, confirmation = NULL)");
}

}  // namespace sweep
