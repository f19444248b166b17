#include "orchestrator/store/figure_update.h"

#include <fmt/format.h>

#include "orchestrator/model/metric_source.h"
#include "orchestrator/store/metric_ids.h"
#include "orchestrator/store/profiles.h"
#include "orchestrator/store/timelines.h"

namespace sweep {
namespace {

// A table of figures, and the column that orders a metric's values.
struct FigureTable {
  const char* name;
  const char* axis;
  const char* more_columns;  // those that only a new row takes from the fresh reading
};
constexpr FigureTable kByEpoch = {"metric_record", "epoch", ""};
constexpr FigureTable kByStep = {"step_record", "step", ", seconds, epoch"};

class FigureUpdater {
 public:
  FigureUpdater(const SweepReader& stored, std::int64_t trial, const SweepReader& fresh)
      : stored_(stored.database()), fresh_(fresh.database()), sweep_id_(stored.sweep().id), trial_(trial) {}

  FigureChanges update(bool has_same_epoch_count) {
    const int file = static_cast<int>(MetricSource::kFile);
    only_adds_ =
        !stored_
             .value(R"(SELECT 1 FROM trial_record WHERE sweep_id = ?1 AND trial = ?2 AND state = 'pruned'
                                   UNION ALL SELECT 1 FROM metric_record WHERE sweep_id = ?1 AND trial = ?2 AND source = ?3 LIMIT 1)",
                    {sweep_id_, trial_, file})
             .is_null();
    for (const FigureTable& table : {kByEpoch, kByStep}) {
      add_and_change(table);
      if (!only_adds_) remove_missing(table);
    }
    if (!only_adds_) update_epochs(has_same_epoch_count);
    return changes_;
  }

 private:
  void add_and_change(const FigureTable& table) {
    const bool is_by_step = table.name == kByStep.name;
    const Value last =
        only_adds_ ? stored_.value(fmt::format("SELECT max({}) FROM {} WHERE sweep_id = ?1 AND trial = ?2",
                                               table.axis, is_by_step ? table.name : "epoch_record"),
                                   {sweep_id_, trial_})
                   : INT64_MAX;
    const std::string row_key =
        fmt::format("WHERE sweep_id = ?1 AND trial = ?2 AND {} = ?3 AND name_id = ?4", table.axis);
    const std::string compare = fmt::format("SELECT value IS ?5 FROM {} {}", table.name, row_key);
    const std::string change = fmt::format("UPDATE {} SET value = ?5, source = ?6 {}", table.name, row_key);
    const std::string insert = fmt::format(
        "INSERT INTO {} (sweep_id, trial, {}, name_id, value, source{}) VALUES (?, ?, ?, ?, ?, ?{})",
        table.name, table.axis, table.more_columns, is_by_step ? ", ?, ?" : "");
    fresh_.each_row(
        fmt::format(
            "SELECT {0}, name, value, source{1} FROM {2} JOIN metric_name ON id = name_id WHERE {0} <= ?1",
            table.axis, table.more_columns, table.name),
        {last}, [&](const Row& row) {
          Database::Arguments cells = {sweep_id_, trial_, row.value(0), ids_.id_of(row.text(1)),
                                       row.value(2)};
          const Value is_same = stored_.value(compare, cells);
          cells.push_back(row.value(3));
          if (only_adds_ && is_outranked(cells[3], row.integer(3))) return;
          if (is_same.is_null()) {
            if (is_by_step) cells.insert(cells.end(), {row.value(4), row.value(5)});
            stored_.execute(insert, cells);
            ++changes_.added;
          } else if (!only_adds_) {
            stored_.execute(change, cells);
            changes_.changed += is_same.integer() == 0 ? 1 : 0;
          }
        });
  }

  // Whether a source that the log does not show, such as a file, gave this metric.
  bool is_outranked(const Value& name_id, std::int64_t source) {
    const auto [entry, is_new] = best_sources_.try_emplace(name_id.integer().value());
    if (is_new) {
      entry->second =
          stored_
              .value(
                  "SELECT max(source) FROM metric_record WHERE sweep_id = ?1 AND trial = ?2 AND name_id = ?3",
                  {sweep_id_, trial_, name_id})
              .integer()
              .value_or(0);
    }
    return outranks(static_cast<MetricSource>(entry->second), static_cast<MetricSource>(source));
  }

  void remove_missing(const FigureTable& table) {
    const std::string find = fmt::format(R"(SELECT 1 FROM {} WHERE sweep_id = 1 AND trial = 0 AND {} = ?1
                                              AND name_id = (SELECT id FROM metric_name WHERE sweep_id = 1 AND name = ?2))",
                                         table.name, table.axis);
    std::vector<std::pair<std::int64_t, std::int64_t>> missing;
    stored_.each_row(fmt::format("SELECT {}, name, name_id FROM {} AS m JOIN metric_name ON id = name_id "
                                 "WHERE m.sweep_id = ?1 AND trial = ?2",
                                 table.axis, table.name),
                     {sweep_id_, trial_}, [&](const Row& row) {
                       if (fresh_.value(find, {row.value(0), row.value(1)}).is_null())
                         missing.emplace_back(row.integer(0), row.integer(2));
                     });
    for (const auto& [position, name_id] : missing) {
      stored_.execute(
          fmt::format("DELETE FROM {} WHERE sweep_id = ?1 AND trial = ?2 AND {} = ?3 AND name_id = ?4",
                      table.name, table.axis),
          {sweep_id_, trial_, position, name_id});
    }
    changes_.removed += std::ssize(missing);
  }

  void update_epochs(bool has_same_count) {
    const auto clear = [&](const char* table) {
      stored_.execute(fmt::format("DELETE FROM {} WHERE sweep_id = ?1 AND trial = ?2", table),
                      {sweep_id_, trial_});
    };
    clear("fold_record");
    fresh_.each_row("SELECT first_epoch FROM fold_record", {}, [&](const Row& row) {
      stored_.execute("INSERT INTO fold_record VALUES (?, ?, ?)", {sweep_id_, trial_, row.value(0)});
    });
    const std::string last_epoch = "SELECT max(epoch) FROM epoch_record WHERE sweep_id = ?1 AND trial = ?2";
    if (has_same_count && stored_.value(last_epoch, {sweep_id_, trial_}).integer() ==
                              fresh_.value(last_epoch, {1, 0}).integer())
      return;
    // The stored times and readings are those of other epochs.
    clear("epoch_record");
    clear("usage_record");
    delete_profiles(stored_, sweep_id_, {trial_, 0, INT64_MAX});
    fresh_.each_row("SELECT epoch, attempt, seconds FROM epoch_record", {}, [&](const Row& row) {
      stored_.execute("INSERT INTO epoch_record VALUES (?, ?, ?, ?, ?)",
                      {sweep_id_, trial_, row.value(0), row.value(1), row.value(2)});
    });
  }

  Database& stored_;
  Database& fresh_;  // a `ScratchTrial`'s, whose sweep has the id 1
  std::int64_t sweep_id_;
  std::int64_t trial_;
  MetricIds ids_{stored_, sweep_id_};
  bool only_adds_ = false;
  std::map<std::int64_t, std::int64_t> best_sources_;  // by the name's id
  FigureChanges changes_;
};

}  // namespace

FigureChanges update_figures(const SweepReader& stored, std::int64_t trial, const SweepReader& fresh) {
  return FigureUpdater(stored, trial, fresh).update(count_epochs(stored, trial) == count_epochs(fresh, 0));
}

void remove_unused_metric_names(const SweepReader& stored) {
  stored.database().execute(R"(DELETE FROM metric_name AS n WHERE sweep_id = ?1
      AND id NOT IN (SELECT name_id FROM metric_record WHERE sweep_id = ?1)
      AND NOT EXISTS (SELECT 1 FROM trial_record AS t JOIN step_record AS s USING (sweep_id, trial)
                      WHERE t.sweep_id = ?1 AND name_id = n.id))",
                            {stored.sweep().id});
}

}  // namespace sweep
