#include "orchestrator/store/assessor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/query.h"
#include "orchestrator/store/ranking.h"
#include "orchestrator/store/results_table.h"
#include "orchestrator/store/trial_warnings.h"

namespace sweep {
namespace {

class RowCollector : public RowSink {
 public:
  void begin(const std::vector<std::string>&) override {}
  void add(const std::vector<Value>& row) override { rows.push_back(row); }
  void end() override {}

  std::vector<std::vector<Value>> rows;
};

class Assessor {
 public:
  Assessor(const SweepReader& reader, const SweepSpec& spec)
      : reader_(reader), spec_(spec), objectives_(spec.objectives()) {
    for (const ResultConstraint& constraint : spec.constraints) {
      for (const std::string& name : constraint.condition->inputs()) {
        if (std::ranges::count(inputs_, name) == 0) inputs_.push_back(name);
      }
    }
  }

  // Selects the trial, why it was stopped, its objectives, and the constraints' inputs.
  std::string query(std::optional<std::int64_t> only_trial) const {
    std::string columns = "trial, reason";
    for (const Criterion& objective : objectives_)
      columns += ", " + ranked_column(reader_, objective.name).value_or("NULL");
    const std::vector<ResultColumn> known = result_columns(reader_);
    for (const std::string& name : inputs_) {
      const auto is_it = [&](const ResultColumn& column) {
        return lowercase(column.name) == lowercase(name);
      };
      columns += ", " + (std::ranges::any_of(known, is_it) ? double_quoted(name) : "NULL");
    }
    return fmt::format("SELECT {} FROM results WHERE (state = 'completed' OR reason = 'patience'){}", columns,
                       only_trial ? fmt::format(" AND trial = {}", *only_trial) : "");
  }

  Assessment assess(std::span<const Value> cells) const {
    Assessment assessment;
    for (std::size_t i = 0; i < objectives_.size(); ++i) {
      const bool is_known = cells[i].is_number() && std::isfinite(cells[i].real());
      assessment.objectives.push_back(is_known ? cells[i].real() : NAN);
      if (!is_known)
        assessment.warnings.push_back(
            fmt::format("the objective {} has no finite value, so the trial cannot lead{}",
                        in_quotes(objectives_[i].name), hint_for(objectives_[i].name)));
    }
    Fields figures;
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      figures.push_back({inputs_[i], cells[objectives_.size() + i]});
    for (const ResultConstraint& constraint : spec_.constraints) {
      assessment.excesses.push_back(excess_of(constraint, figures));
      if (std::isnan(assessment.excesses.back()))
        assessment.warnings.push_back(explain_unknown(*constraint.condition, figures));
    }
    return assessment;
  }

 private:
  // The condition decides the sign, so a strict comparison is broken at its limit.
  static double excess_of(const ResultConstraint& constraint, const Fields& figures) {
    const Value truth = constraint.condition->evaluate(figures).value_or(Value());
    if (truth.is_null()) return NAN;
    const Value excess = constraint.excess ? constraint.excess->evaluate(figures).value_or(Value()) : Value();
    const double size = excess.is_number() ? std::abs(excess.real()) : 1;
    return truth.real() != 0 ? -size : std::max(size, DBL_TRUE_MIN);
  }

  std::string explain_unknown(const Formula& condition, const Fields& figures) const {
    const std::vector<std::string>& names = condition.inputs();
    const auto lacking =
        std::ranges::find_if(names, [&](const std::string& name) { return field(figures, name).is_null(); });
    return fmt::format("the constraint {} cannot be checked, so the trial counts as infeasible{}",
                       in_quotes(condition.text()),
                       lacking == names.end()
                           ? ""
                           : fmt::format(": {} has no value{}", in_quotes(*lacking), hint_for(*lacking)));
  }

  std::string hint_for(const std::string& name) const {
    const std::vector<std::string> metrics = reader_.metric_names();
    if (std::ranges::count(metrics, name) > 0) return "";
    for (const std::string& metric : metrics) {
      const bool is_cut_at_sign =
          metric.starts_with(name) && std::string_view("/- ").find(metric[name.size()]) != std::string::npos;
      if (is_cut_at_sign) return "; in SQL, write " + printable(double_quoted(metric));
    }
    if (std::string hint = did_you_mean(name, metrics); !hint.empty()) return hint;
    std::string hint =
        "; " + reader_.metrics_seen() + ". If it is printed, `sweep read` on the log shows what is read";
    if (name.find("mem") != std::string::npos)
      hint += fmt::format(". The memory that `sweep` measures is '{}'", kPeakMemory);
    if (name == "time" || name == "runtime" || name == "duration")
      hint += ". The time that `sweep` measures is 'seconds'";
    return hint;
  }

  const SweepReader& reader_;
  const SweepSpec& spec_;
  std::vector<Criterion> objectives_;
  std::vector<std::string> inputs_;
};

// If any trial reports a metric of that name, it is the objective, and a measured value must not be ranked
// with it. Returns whether that took the value from any trial.
bool store_measured_objective(const SweepReader& reader, std::optional<std::int64_t> only_trial) {
  Database& database = reader.database();
  const StoredSweep& sweep = reader.sweep();
  if (std::ranges::count(reader.metric_names(), sweep.objective->name) > 0) {
    database.execute(
        R"(UPDATE trial_record AS t SET objective = NULL WHERE sweep_id = ?1 AND objective IS NOT NULL AND NOT EXISTS
                          (SELECT 1 FROM metric_record AS m JOIN metric_name AS n ON n.id = name_id
                           WHERE m.sweep_id = ?1 AND m.trial = t.trial AND name = ?2))",
        {sweep.id, sweep.objective->name});
    return database.value("SELECT changes()").real() > 0;
  }
  database.execute(
      R"(UPDATE trial_record AS t SET objective = CASE WHEN ?2 THEN seconds ELSE
           (SELECT max(peak_rss_bytes) FROM attempt_record AS a WHERE a.sweep_id = ?1 AND a.trial = t.trial AND NOT is_discarded) END
         WHERE sweep_id = ?1 AND trial BETWEEN ?3 AND ?4 AND state = 'completed')",
      {sweep.id, sweep.objective->name != kPeakMemory, only_trial.value_or(0),
       only_trial.value_or(INT64_MAX)});
  return false;
}

}  // namespace

Assessments assess_trials(const SweepReader& reader, const SweepSpec& spec,
                          std::optional<std::int64_t> only_trial) {
  Assessments assessments;
  if (!spec.needs_assessment()) return assessments;
  if (spec.objective && is_measured(spec.objective->name) && store_measured_objective(reader, only_trial))
    only_trial.reset();
  const Assessor assessor(reader, spec);
  RowCollector collector;
  run_query(reader, assessor.query(only_trial), collector);
  for (const std::vector<Value>& row : collector.rows) {
    const std::int64_t trial = row.front().integer().value();
    Assessment& assessment = assessments[trial] = assessor.assess(std::span(row).subspan(2));
    for (std::string& warning : assessment.warnings) {
      if (!row[1].is_null())
        warning.insert(0, "'patience' stopped it, perhaps before it reported all its figures; ");
    }
    reader.database().execute(
        "UPDATE trial_record SET feasible = ?3 WHERE sweep_id = ?1 AND trial = ?2",
        {reader.sweep().id, trial, spec.constraints.empty() ? Value() : assessment.is_feasible()});
    replace_warnings(reader.database(), reader.sweep().id, trial, WarningSubject::kAssessment,
                     assessment.warnings);
  }
  return assessments;
}

void clear_assessments(Database& database, std::int64_t sweep_id) {
  database.execute("UPDATE trial_record SET feasible = NULL WHERE sweep_id = ?1 AND feasible IS NOT NULL",
                   {sweep_id});
  remove_warnings(database, sweep_id, WarningSubject::kAssessment);
}

}  // namespace sweep
