#pragma once

#include <span>
#include <string>
#include <vector>

#include "orchestrator/model/timeline.h"

namespace sweep {

// A trial's epochs as lines to draw, for the terminal, for SVG and for the web page.

struct CurvePoint {
  std::int64_t epoch = 0;
  double value = 0;  // one that is not finite breaks the line
};

struct Series {
  std::string name;
  std::vector<CurvePoint> dots;
  bool is_cost = false;  // drawn from zero, so that jitter looks as small as it is
};

inline constexpr const char* kEpochTimeSeries = "seconds per epoch";
inline constexpr const char* kMemorySeries = "memory (MiB)";

std::vector<Series> metric_series(const Timeline& timeline);
// The epochs' times, then CPU, memory and GPU, as far as they were measured.
std::vector<Series> cost_series(const Timeline& timeline);

// At most `most` dots, which must be 4 or more: both ends, and the highs and lows between them.
std::vector<CurvePoint> thinned(std::span<const CurvePoint> dots, std::size_t most);

// "loss" for val_loss and train/loss, which belong on one pair of axes.
std::string panel_title(std::string_view metric);

struct Panel {
  static constexpr std::size_t kMostSeries = 3;

  std::string title;
  std::vector<Series> series;
  std::int64_t first_epoch = INT64_MAX;
  std::int64_t last_epoch = 0;
  double low = HUGE_VAL;  // below `high`
  double high = -HUGE_VAL;
  bool is_flat = false;

  // From 0 to 1.
  double across(std::int64_t epoch) const;
  double up(double value) const { return (value / 2 - low / 2) / (high / 2 - low / 2); }
};

// Groups the series that have a finite value. The panel with `foremost` comes first.
std::vector<Panel> panels_of(std::vector<Series> series, std::string_view foremost = "");

}  // namespace sweep
