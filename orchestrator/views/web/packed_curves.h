#pragma once

#include <map>
#include <set>

#include "orchestrator/store/sweep_reader.h"
#include "orchestrator/views/curves.h"

namespace sweep {

// One trial's curves, as the page reads them.
struct PackedCurves {
  // An object that maps each series' number to [values, epochs, is_thinned]. The last two are left out when
  // they are not needed, as for epochs that are simply 1, 2, 3 and so on.
  std::string json;
  Seconds median_epoch = NAN;
  // If trials are scored by their best epoch: {epoch, step, values}, with the values by series number.
  Value best;
  // {epoch, step}: for each axis that was timed, [position, seconds so far] at the points between which time
  // passed evenly.
  std::string times = "{}";
  Value sources;  // by metric: where its last value came from
};

// Downsamples the curves of all the trials, so that the page stays small enough to email.
class CurvePacker {
 public:
  CurvePacker(const SweepReader& reader, const std::optional<std::string>& main_metric, std::size_t trials);

  // `is_notable` keeps more points. It is for trials such as the best ones and those with findings.
  PackedCurves pack(const Timeline& timeline, bool is_notable);

  // Each series' name, panel, axis and goal, by its number. It is complete only once every trial is packed.
  Value describe_series() const { return series_; }
  std::int64_t metrics_left_out() const { return metrics_left_out_; }

 private:
  std::string describe_times(const Timeline& timeline, bool is_notable) const;
  Value describe_best_epoch(std::int64_t trial) const;

  const SweepReader& reader_;
  bool shows_best_;
  bool is_large_;
  std::vector<Value> series_;
  std::map<std::string, std::size_t> metric_numbers_;                 // the main metric is 0
  std::map<std::pair<std::string, bool>, std::size_t> cost_numbers_;  // by name and `is_by_step`
  std::set<std::string> by_step_;                                     // the metrics that are drawn by step
  std::int64_t metrics_left_out_ = 0;
  std::size_t points_per_series_;
};

}  // namespace sweep
