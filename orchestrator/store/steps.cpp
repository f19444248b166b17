#include "orchestrator/store/steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace sweep {
namespace {

// Selects from one metric's rows, given the sweep's id, the trial and the name.
std::string select_curve(std::string_view columns, std::string_view table, std::string_view rest = "") {
  return fmt::format(R"(SELECT {} FROM {} WHERE sweep_id = ?1 AND trial = ?2
                          AND name_id = (SELECT id FROM metric_name WHERE sweep_id = ?1 AND name = ?3) {})",
                     columns, table, rest);
}

// Keeps the lowest and the highest point in each of several equal ranges of steps.
class StepThinner {
 public:
  StepThinner(std::int64_t first, std::int64_t last, std::size_t ranges)
      : first_(first), last_(last), width_((last - first) / static_cast<std::int64_t>(ranges) + 1) {}

  void add(const CurvePoint& point, std::vector<CurvePoint>& kept) {
    if (point.epoch >= range_end_ || point.epoch == last_) end_range(kept);
    if (point.epoch == first_ || point.epoch == last_) return kept.push_back(point);
    if (!low_) {
      low_ = high_ = point;
      range_end_ = point.epoch + width_ - (point.epoch - first_) % width_;
    }
    if (point.value < low_->value) low_ = point;
    if (point.value > high_.value || (std::isnan(point.value) && !std::isnan(high_.value))) high_ = point;
  }

 private:
  void end_range(std::vector<CurvePoint>& kept) {
    if (!low_) return;
    kept.push_back(low_->epoch < high_.epoch ? *low_ : high_);
    if (low_->epoch != high_.epoch) kept.push_back(low_->epoch < high_.epoch ? high_ : *low_);
    low_.reset();
  }

  std::int64_t first_;
  std::int64_t last_;
  std::int64_t width_;
  std::int64_t range_end_ = 0;
  std::optional<CurvePoint> low_;
  CurvePoint high_;
};

}  // namespace

std::vector<std::string> step_names(const SweepReader& reader, std::int64_t trial) {
  std::vector<std::string> names;
  reader.database().each_row(
      R"(SELECT name FROM metric_name AS n WHERE sweep_id = ?1
           AND EXISTS (SELECT 1 FROM step_record WHERE sweep_id = ?1 AND trial = ?2 AND name_id = n.id) ORDER BY id)",
      {reader.sweep().id, trial}, [&](const Row& row) { names.push_back(row.text(0)); });
  return names;
}

std::map<std::string, std::int64_t> last_step_of_each_metric(const SweepReader& reader, std::int64_t trial) {
  std::map<std::string, std::int64_t> steps;
  for (const std::string& name : step_names(reader, trial))
    steps[name] = reader.database()
                      .value(select_curve("max(step)", "step_record"), {reader.sweep().id, trial, name})
                      .integer()
                      .value();
  return steps;
}

std::set<std::string> names_shown_by_step(const SweepReader& reader, std::int64_t trial) {
  Database& database = reader.database();
  std::set<std::string> names;
  for (const std::string& name : step_names(reader, trial)) {
    const Database::Arguments key = {reader.sweep().id, trial, name};
    const Value epochs = database.value(select_curve("count(*)", "metric_record"), key);
    if (database.value(select_curve("1", "step_record", "LIMIT 1 OFFSET ?4"), {key[0], trial, name, epochs})
            .is_null())
      continue;
    if (epochs.integer() == 0 ||
        database.value(select_curve("value", "metric_record", "ORDER BY epoch DESC LIMIT 1"), key).real() ==
            database.value(select_curve("value", "step_record", "ORDER BY step DESC LIMIT 1"), key).real())
      names.insert(name);
  }
  return names;
}

StepCurve load_step_curve(const SweepReader& reader, std::int64_t trial, const std::string& name,
                          std::size_t max_points) {
  Database& database = reader.database();
  const Database::Arguments key = {reader.sweep().id, trial, name};
  const auto step = [&](std::string_view order) {
    return database.value(select_curve("step", "step_record", order), key).integer();
  };
  StepCurve curve;
  curve.is_thinned = !database
                          .value(select_curve("1", "step_record", "LIMIT 1 OFFSET ?4"),
                                 {key[0], trial, name, static_cast<std::int64_t>(max_points)})
                          .is_null();
  StepThinner thinner(step("ORDER BY step LIMIT 1").value_or(0),
                      step("ORDER BY step DESC LIMIT 1").value_or(0), (max_points - 2) / 2);
  database.each_row(select_curve("step, value", "step_record", "ORDER BY step"), key, [&](const Row& row) {
    const CurvePoint point{row.integer(0), row.real(1)};
    curve.is_thinned ? thinner.add(point, curve.points) : curve.points.push_back(point);
  });
  return curve;
}

std::vector<CurvePoint> sample_step_times(const SweepReader& reader, std::int64_t trial,
                                          const std::set<std::string>& names, int count) {
  std::string furthest;
  std::int64_t last = -1;
  for (const auto& [name, step] : last_step_of_each_metric(reader, trial)) {
    if (names.contains(name) && step > last) std::tie(furthest, last) = std::pair(name, step);
  }
  std::vector<CurvePoint> times;
  for (int i = 0; i <= count && last >= 0; ++i) {
    reader.database().each_row(
        select_curve("step, seconds", "step_record", "AND step >= ?4 ORDER BY step LIMIT 1"),
        {reader.sweep().id, trial, furthest, i == count ? last : last / count * i}, [&](const Row& row) {
          if (!row.is_null(1) && (times.empty() || row.integer(0) > times.back().epoch))
            times.push_back({row.integer(0), row.real(1)});
        });
  }
  return times;
}

std::vector<Fields> last_steps(const SweepReader& reader, std::int64_t trial,
                               const std::vector<std::string>& names, std::int64_t count) {
  Fields empty_row = {{"step"}, {"seconds"}};
  for (const std::string& name : names) empty_row.push_back({name});
  std::map<std::int64_t, Fields> by_step;
  for (std::size_t column = 2; const std::string& name : names) {
    reader.database().each_row(
        select_curve("step, value, round(seconds, 3)", "step_record", "ORDER BY step DESC LIMIT ?4"),
        {reader.sweep().id, trial, name, count}, [&](const Row& row) {
          Fields& fields = by_step.try_emplace(row.integer(0), empty_row).first->second;
          fields[0].value = row.value(0);
          fields[1].value = row.value(2);
          fields[column].value = row.real(1);
          if (std::ssize(by_step) > count) by_step.erase(by_step.begin());
        });
    ++column;
  }
  std::vector<Fields> rows;
  for (auto& [step, fields] : by_step) rows.push_back(std::move(fields));
  return rows;
}

void write_step_figures(const SweepReader& reader, std::optional<std::int64_t> trial, RowSink& sink) {
  sink.begin({"trial", "step", "name", "value", "seconds", "source"});
  reader.database().each_row(
      R"(SELECT trial, step, (SELECT name FROM metric_name WHERE id = name_id), value, round(seconds, 6),
                (SELECT name FROM source_name WHERE id = source)
         FROM step_record WHERE sweep_id = ?1 AND trial BETWEEN ?2 AND ?3 ORDER BY trial, name_id, step)",
      {reader.sweep().id, trial.value_or(0), trial.value_or(INT64_MAX)}, [&](const Row& row) {
        sink.add({row.value(0), row.value(1), row.value(2), row.real(3), row.value(4), row.value(5)});
      });
  sink.end();
}

}  // namespace sweep
