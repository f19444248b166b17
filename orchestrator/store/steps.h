#pragma once

// Reads the figures that came with a step.

#include <map>
#include <set>

#include "orchestrator/model/curve.h"
#include "orchestrator/store/sweep_reader.h"

namespace sweep {

// The names that this trial reported with steps, in the order in which the sweep first saw them.
std::vector<std::string> step_names(const SweepReader& reader, std::int64_t trial);

std::map<std::string, std::int64_t> last_step_of_each_metric(const SweepReader& reader, std::int64_t trial);

// The names whose steps show more than their epochs do. A name is left out if its last value came without a
// step, as when batches are followed by their mean.
std::set<std::string> names_shown_by_step(const SweepReader& reader, std::int64_t trial);

// One metric's curve by step. If it has more than `max_points`, which must be 4 or more, only its ends and
// its local highs and lows are kept.
struct StepCurve {
  std::vector<CurvePoint> points;
  bool is_thinned = false;
};
StepCurve load_step_curve(const SweepReader& reader, std::int64_t trial, const std::string& name,
                          std::size_t max_points);

// When the trial reached about `count` evenly spaced steps of whichever of these metrics went furthest.
std::vector<CurvePoint> sample_step_times(const SweepReader& reader, std::int64_t trial,
                                          const std::set<std::string>& names, int count);

// A row for each of the trial's last `count` steps: `step`, `seconds`, then a field for each of `names`.
std::vector<Fields> last_steps(const SweepReader& reader, std::int64_t trial,
                               const std::vector<std::string>& names, std::int64_t count);

// A row for each figure of the trial, or of all trials: trial, step, name, value, seconds, source.
void write_step_figures(const SweepReader& reader, std::optional<std::int64_t> trial, RowSink& sink);

}  // namespace sweep
