#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/rows.h"
#include "orchestrator/model/trial.h"
#include "orchestrator/store/catalog.h"

namespace sweep {

struct StoredParameter {
  std::string name;
  bool varies = false;                  // in the latest file
  std::optional<std::int64_t> choices;  // how many values it has there, if that is known
  bool is_computed = false;
};

struct TrialCounts {
  Counts counts;  // points that have not started count as pending
  std::int64_t total = 0;
  std::int64_t outdated = 0;  // stored trials outside the latest space
};

// Queries about one sweep. Trials that a dead `sweep` process left running are reported as interrupted.
class SweepReader {
 public:
  // The worst cause of each slow trial. The store cannot run the doctor itself, so it is given a function.
  using Causes = std::map<std::int64_t, Value>;
  using Diagnose = Causes (*)(const SweepReader&);

  SweepReader(Database& database, StoredSweep sweep, Diagnose diagnose_with = nullptr)
      : database_(database), sweep_(std::move(sweep)), diagnose_(diagnose_with) {}

  Database& database() const { return database_; }
  const StoredSweep& sweep() const { return sweep_; }
  Diagnose diagnose() const { return diagnose_; }

  std::vector<StoredParameter> parameters() const;  // those in the latest file come first
  std::vector<std::string> metric_names() const;    // in the order first reported

  TrialCounts count_trials(bool with_outdated) const;
  std::int64_t count_infeasible() const;
  std::optional<PointScore> best()
      const;  // of the feasible points; with several objectives, the front's first
  // By the first objective alone.
  std::vector<PointScore> best_points(std::int64_t count) const;
  std::vector<Fields> running_trials() const;

  std::optional<std::int64_t> first_failed() const;
  std::optional<std::int64_t> first_trial_at(std::int64_t key) const;
  std::optional<std::int64_t> last_trial() const;
  bool has_reason(Reason reason) const;
  bool has_folds() const;
  // The current, completed trials, by how many folds they have.
  std::map<std::int64_t, std::vector<std::int64_t>> trials_by_fold_count() const;

  // Rows of the public views, with JSON columns parsed. They throw UsageError when there is no such trial.
  Fields trial(std::int64_t number) const;
  std::vector<Fields> attempts(std::int64_t trial) const;

  // The run that started an attempt, which has the sweep file as it was then.
  StoredRun run_of(std::int64_t trial, std::int64_t attempt) const;

  // The point without the parameters that the latest file holds constant.
  Fields varying(const Point& point) const;
  // "its trials reported loss, accuracy", for a message.
  std::string metrics_seen() const;

  // The last value of each metric that the trial reported.
  Fields last_metrics(std::int64_t trial) const;

  // A row for each epoch, of one trial or of all: trial, epoch, seconds, then a column for each metric.
  void epochs(std::optional<std::int64_t> trial, RowSink& sink) const;
  void last_epochs(std::int64_t trial, std::int64_t count, RowSink& sink) const;

  // SQL expressions to select instead of the `state` and `reason` columns. They show the trials that a dead
  // run left running as interrupted.
  std::string state_sql() const;
  std::string reason_sql() const;

 private:
  void epochs_from(std::optional<std::int64_t> trial, std::int64_t first, RowSink& sink) const;
  std::vector<Fields> rows_of_trial(std::int64_t number, const std::string& view,
                                    const std::string& columns) const;

  Database& database_;
  StoredSweep sweep_;
  Diagnose diagnose_;
};

}  // namespace sweep
