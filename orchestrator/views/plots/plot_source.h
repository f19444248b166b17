#pragma once

#include "orchestrator/store/ranking.h"
#include "orchestrator/store/trial_list.h"
#include "orchestrator/views/plots/sweep_plots.h"

namespace sweep {

inline constexpr const char* kLogScaleRemark = "A log scale leaves out values of 0 or less.";

// The trials that a plot is about, and the remarks for its caption.
class PlotSource {
 public:
  PlotSource(const SweepReader& reader, const PlotRequest& request);

  const SweepReader& reader() const { return reader_; }
  const PlotRequest& request() const { return request_; }

  // The current trials that meet the condition, in any state.
  const std::vector<ListedTrial>& trials() const { return trials_; }
  const ListedTrial& trial(std::int64_t number) const;

  // The trials that `top` would rank, by these criteria or else by the chosen metric. Throws UsageError if
  // there are none.
  Ranking rank(const std::vector<std::string>& by, bool is_front = false);
  const Ranking& ranking();
  const Criterion& criterion() { return ranking().criteria.front(); }
  std::optional<std::string> metric() const;

  // For the chosen metric's values.
  ChartAxis metric_axis(const std::vector<double>& values);

  void remark(const std::string& sentence);
  const std::vector<std::string>& remarks() const { return remarks_; }

 private:
  const SweepReader& reader_;
  const PlotRequest& request_;
  std::vector<ListedTrial> trials_;
  std::optional<Ranking> ranking_;
  std::vector<std::string> remarks_;
};

// "The results of 12 completed trials", and what that leaves out.
std::string describe_ranked(const PlotSource& source, const Ranking& ranking);

// The loss above which a value is so much worse than the rest that it would flatten a chart.
double outlier_limit(std::vector<double> losses);

// Each throws UsageError if it has nothing to draw, or returns nothing.
Chart history_chart(PlotSource& source);
Chart pareto_chart(PlotSource& source);
Chart times_chart(PlotSource& source);
std::optional<Chart> curves_chart(PlotSource& source);
std::vector<Chart> parameter_charts(PlotSource& source);
Chart heatmap_chart(PlotSource& source);
Chart importance_chart(PlotSource& source);

}  // namespace sweep
