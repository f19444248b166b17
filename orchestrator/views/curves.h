#pragma once

#include <span>
#include <string>
#include <vector>

#include "orchestrator/model/timeline.h"

namespace sweep {

// A trial's epochs as lines to draw, for the terminal, for figures and for the web page.

struct Series {
  std::string name;
  std::vector<CurvePoint> points;  // a value that is not finite leaves a gap in the line
  bool is_cost = false;     // a time or a resource; its axis starts at zero, so that jitter looks small
  bool is_by_step = false;  // its epochs are steps
};

inline constexpr const char* kEpochTimeSeries = "seconds per epoch";
inline constexpr const char* kStepTimeSeries = "seconds per step";
inline constexpr const char* kMemorySeries = "memory (MiB)";

// A series for each metric, in the order first reported.
std::vector<Series> metric_series(const Timeline& timeline);
// The epochs' times, then CPU, memory and GPU, as far as they were measured. They are by step if the
// trial is timed by step.
std::vector<Series> cost_series(const Timeline& timeline);

// Reduces a curve to at most `max_points`, which must be 4 or more. It keeps both ends, and the local highs
// and lows between them.
std::vector<CurvePoint> downsample(std::span<const CurvePoint> points, std::size_t max_points);

// Strips a prefix such as "val_" or "train/", so that val_loss and train/loss share the panel "loss".
std::string panel_title(std::string_view metric);

// Round numbers from `low` to `high`.
std::vector<double> ticks_between(double low, double high, double min_step);

// Series that are drawn on one pair of axes.
struct Panel {
  static constexpr std::size_t kMaxSeries = 3;

  std::string title;
  std::vector<Series> series;
  std::int64_t first_epoch = INT64_MAX;
  std::int64_t last_epoch = 0;
  double low = HUGE_VAL;  // always below `high`, even if all the values are equal
  double high = -HUGE_VAL;
  bool is_flat = false;  // all the values are equal

  const char* axis_name() const { return series.front().is_by_step ? "step" : "epoch"; }

  // Positions along the axes, from 0 to 1. The values are halved so that their difference cannot overflow.
  double x_position(std::int64_t epoch) const;
  double y_position(double value) const { return (value / 2 - low / 2) / (high / 2 - low / 2); }
};

// One of the series must have a finite value.
Panel make_panel(std::string title, std::vector<Series> series);

// Groups the series that have a finite value into panels. The panel with `main_series` comes first.
std::vector<Panel> group_into_panels(std::vector<Series> series, std::string_view main_series = "");

}  // namespace sweep
