#include "orchestrator/views/figure/chart_painter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/utf8.h"
#include "orchestrator/views/figure/palette.h"
#include "orchestrator/views/figure/scale.h"

namespace sweep {
namespace {

using Anchor = Lettering::Anchor;

constexpr double kTitleSize = 8;
constexpr double kLabelSize = 7;
constexpr double kLineHeight = 10;
constexpr double kTickLength = 2.5;
constexpr double kHalfCapital = 2.5;  // from the middle of a label to its baseline
const Pen kAxisPen = {{0x59626e}, 0.6};

std::vector<double> values_along(const Chart& chart, double Position::*axis) {
  std::vector<double> values;
  for (const Layer& layer : chart.layers) {
    for (std::size_t i = 0; i < layer.points.size(); ++i) {
      values.push_back(layer.points[i].*axis);
      if (axis == &Position::y && !layer.spreads.empty())
        values.insert(values.end(),
                      {layer.points[i].y - layer.spreads[i], layer.points[i].y + layer.spreads[i]});
      // A bar's label follows its end.
      if (axis == &Position::x && layer.mark == Layer::Mark::kBars)
        values.push_back(1.12 * layer.points[i].x);
    }
  }
  return values;
}

class ChartPainter {
 public:
  ChartPainter(const Chart& chart, const Box& box, Canvas& canvas)
      : chart_(chart),
        canvas_(canvas),
        box_(box),
        plot_(box),
        x_(chart.x, values_along(chart, &Position::x)),
        y_(chart.y, values_along(chart, &Position::y)) {
    for (std::size_t coloured = 0; const Layer& layer : chart.layers)
      pens_.push_back(layer.is_faint ? Pen{{kGrey, 0.45}, 0.5} : pen_of_series(coloured++));
  }

  void paint() {
    if (!chart_.title.empty()) {
      plot_.top += kLineHeight + 2;
      label({(box_.left + box_.right) / 2, box_.top + kTitleSize}, chart_.title, box_.width(),
            {kTitleSize, Anchor::kMiddle});
    }
    paint_legend();
    plot_.top += 3;
    plot_.bottom -= 2 * kLineHeight + kTickLength + 1;
    plot_.right -= 4;
    if (!chart_.cells.empty()) paint_colour_bar();
    paint_vertical_axis();
    paint_horizontal_axis();
    paint_cells();
    canvas_.clip(plot_);
    for (const bool is_faint : {true, false}) {
      // The first layer is the most important, so it goes on top.
      for (std::size_t i = chart_.layers.size(); i-- > 0;) {
        if (chart_.layers[i].is_faint == is_faint) paint_layer(chart_.layers[i], pens_[i]);
      }
    }
    canvas_.unclip();
    if (chart_.cells.empty())
      canvas_.line({{{plot_.left, plot_.top}, {plot_.left, plot_.bottom}, {plot_.right, plot_.bottom}}},
                   kAxisPen);
  }

 private:
  void label(Position at, std::string_view text, double max_width, const Lettering& lettering) {
    if (!text.empty()) canvas_.text(at, fitted_text(text, lettering.size, max_width), lettering);
  }

  Position place(Position point) const {
    return {plot_.left + x_.fraction(point.x) * plot_.width(),
            plot_.bottom - y_.fraction(point.y) * plot_.height()};
  }

  static std::string title_of(const ChartAxis& axis) {
    return axis.title + (axis.is_logarithmic ? " (log scale)" : "");
  }

  // Above the plot, where it hides no data.
  void paint_legend() {
    constexpr double kKeyWidth = 14;
    double x = HUGE_VAL;
    for (std::size_t i = 0; i < chart_.layers.size(); ++i) {
      const Layer& layer = chart_.layers[i];
      if (layer.label.empty()) continue;
      const std::string text = fitted_text(layer.label, kLabelSize, box_.width() - kKeyWidth - 3);
      const double width = kKeyWidth + 3 + text_width(text, kLabelSize);
      if (x + width > box_.right) {
        x = box_.left;
        plot_.top += kLineHeight - 1;
      }
      const double y = plot_.top - 5;
      if (layer.mark == Layer::Mark::kLine || layer.mark == Layer::Mark::kLineAndDots)
        canvas_.line({{{x, y}, {x + kKeyWidth, y}}}, pens_[i]);
      if (layer.mark == Layer::Mark::kBars)
        canvas_.rectangle({x + 4, y - 2.5, x + kKeyWidth, y + 2.5}, pens_[i].paint);
      paint_marks(layer, {{x + kKeyWidth / 2, y}}, pens_[i]);
      canvas_.text({x + kKeyWidth + 3, y + kHalfCapital}, text, {kLabelSize});
      x += width + 8;
    }
  }

  void paint_vertical_axis() {
    const std::vector<Scale::Tick> ticks = y_.ticks(std::max(3, static_cast<int>(plot_.height() / 26)));
    double width = 0;
    for (const Scale::Tick& tick : ticks)
      width = std::max(width, text_width(fitted_text(tick.label, kLabelSize, box_.width() / 3), kLabelSize));
    plot_.left += (chart_.y.title.empty() ? 0 : kLineHeight + 2) + width + kTickLength + 2;
    label({box_.left + kTitleSize - 1, (plot_.top + plot_.bottom) / 2}, title_of(chart_.y),
          plot_.height() + 2 * kLineHeight,
          {.size = kTitleSize, .anchor = Anchor::kMiddle, .is_vertical = true});
    double last = HUGE_VAL;
    for (const auto& [value, text] : ticks) {
      const double y = place({0, value}).y;
      if (y > last - kLabelSize) continue;
      last = y;
      if (chart_.y.categories.empty()) canvas_.line({{{plot_.left, y}, {plot_.right, y}}}, {{0xe3e6ea}, 0.4});
      canvas_.line({{{plot_.left - kTickLength, y}, {plot_.left, y}}}, kAxisPen);
      label({plot_.left - kTickLength - 2, y + kHalfCapital}, text, box_.width() / 3,
            {kLabelSize, Anchor::kEnd});
    }
  }

  void paint_horizontal_axis() {
    const std::vector<Scale::Tick> ticks = x_.ticks(std::max(3, static_cast<int>(plot_.width() / 38)));
    constexpr double kMinLabelWidth = 26;
    const double max_width =
        chart_.x.categories.empty()
            ? box_.width()
            : std::max(kMinLabelWidth, plot_.width() / static_cast<double>(ticks.size()) - 3);
    double free_from = box_.left;
    for (const auto& [value, whole] : ticks) {
      const double x = place({value, 0}).x;
      const std::string text = fitted_text(whole, kLabelSize, max_width);
      const double half = text_width(text, kLabelSize) / 2;
      canvas_.line({{{x, plot_.bottom}, {x, plot_.bottom + kTickLength}}}, kAxisPen);
      if (x - half < free_from || x + half > box_.right + 2) continue;
      free_from = x + half + 2;
      canvas_.text({x, plot_.bottom + kTickLength + kLabelSize + 1}, text, {kLabelSize, Anchor::kMiddle});
    }
    label({(plot_.left + plot_.right) / 2, box_.bottom - 2}, title_of(chart_.x), plot_.width(),
          {kTitleSize, Anchor::kMiddle});
  }

  void paint_layer(const Layer& layer, const Pen& pen) {
    if (layer.mark == Layer::Mark::kBars) return paint_bars(layer, pen.paint);
    std::vector<Position> points;
    std::vector<Position> band;
    const auto end_run = [&] {
      if (band.size() > 2) canvas_.polygon(band, {pen.paint.rgb, 0.18});
      const bool has_line = layer.mark == Layer::Mark::kLine || layer.mark == Layer::Mark::kLineAndDots;
      if (has_line && points.size() > 1) canvas_.line(points, pen);
      if (has_line && points.size() == 1) canvas_.dot(points.front(), pen.width, pen.paint);
      paint_marks(layer, points, pen);
      points.clear();
      band.clear();
    };
    for (std::size_t i = 0; i < layer.points.size(); ++i) {
      const auto [x, y] = layer.points[i];
      const Position at = place({x, y});
      if (std::isnan(at.x) || std::isnan(at.y)) {
        end_run();
        continue;
      }
      points.push_back(at);
      if (layer.spreads.empty() || !std::isfinite(y + layer.spreads[i])) continue;
      band.insert(band.begin(), {at.x, std::fmin(place({x, y - layer.spreads[i]}).y, plot_.bottom)});
      band.push_back(place({x, y + layer.spreads[i]}));
    }
    end_run();
  }

  void paint_marks(const Layer& layer, const std::vector<Position>& points, const Pen& pen) {
    if (layer.mark == Layer::Mark::kLine || layer.mark == Layer::Mark::kBars) return;
    const double radius = points.size() > 1000 ? 0.7 : points.size() > 100 ? 1.2 : 1.9;
    std::set<std::pair<long, long>> drawn;  // one for each spot, however many trials there are
    for (const auto& [x, y] : points) {
      if (!drawn.emplace(std::lround(2 * x), std::lround(2 * y)).second) continue;
      if (layer.mark == Layer::Mark::kTriangles) {
        canvas_.polygon({{{x, y - 3}, {x + 2.8, y + 2}, {x - 2.8, y + 2}}}, pen.paint);
      } else {
        canvas_.dot({x, y}, radius, {pen.paint.rgb, layer.is_faint ? 0.7 : 1});
      }
    }
  }

  // A bar's length is a percentage.
  void paint_bars(const Layer& layer, Paint paint) {
    const auto count = static_cast<double>(chart_.layers.size());
    const double thickness = 0.8 * plot_.height() / static_cast<double>(chart_.y.categories.size()) / count;
    for (const Position& bar : layer.points) {
      const Position end = place(bar);
      const double top = end.y + thickness * (static_cast<double>(&layer - chart_.layers.data()) - count / 2);
      canvas_.rectangle({plot_.left, top, end.x, top + thickness}, paint);
      if (thickness >= kLabelSize - 1)
        canvas_.text({end.x + 2, top + thickness / 2 + kHalfCapital}, fmt::format("{:.0f}", bar.x),
                     {kLabelSize});
    }
  }

  // Enough digits to tell the best cell from the worst.
  std::string cell_text(double value) const {
    const auto [worst, best] = std::ranges::minmax(chart_.cells, {}, &HeatCell::quality);
    const double ratio = std::abs(best.value / (best.value - worst.value));
    const int digits =
        std::isfinite(ratio) ? static_cast<int>(std::clamp(2.5 + std::log10(ratio + 1), 3.0, 6.0)) : 3;
    const bool is_whole = std::abs(value) >= std::pow(10, digits - 1) - 0.5 && std::abs(value) < 1e6;
    return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:#.{}g}", value, digits);
  }

  void paint_colour_bar() {
    constexpr int kSteps = 48;
    const auto [worst, best] = std::ranges::minmax(chart_.cells, {}, &HeatCell::quality);
    const double left = box_.right - 4 -
                        std::max(text_width(cell_text(worst.value), kLabelSize),
                                 text_width(cell_text(best.value), kLabelSize));
    plot_.right = left - 12;
    const double step = plot_.height() / kSteps;
    const bool is_best_on_top = best.value >= worst.value;
    for (int i = 0; i < kSteps; ++i) {  // each covers the rest, so that no seam shows
      const double height = i / (kSteps - 1.0);
      canvas_.rectangle({left - 7, plot_.top, left - 2, plot_.bottom - i * step},
                        {heat_colour(is_best_on_top ? height : 1 - height)});
    }
    canvas_.text({left, plot_.top + 2 * kHalfCapital}, cell_text(std::max(best.value, worst.value)),
                 {kLabelSize});
    canvas_.text({left, plot_.bottom}, cell_text(std::min(best.value, worst.value)), {kLabelSize});
  }

  void paint_cells() {
    const auto box_of = [&](const HeatCell& cell) {
      const Position from = place({cell.x - 0.5, cell.y + 0.5});
      const Position to = place({cell.x + 0.5, cell.y - 0.5});
      return Box{from.x + 0.3, from.y + 0.3, to.x - 0.3, to.y - 0.3};
    };
    const bool has_room = std::ranges::all_of(chart_.cells, [&](const HeatCell& cell) {
      return box_of(cell).height() > kLabelSize &&
             text_width(cell_text(cell.value), kLabelSize - 1) + 1 < box_of(cell).width();
    });
    for (const HeatCell& cell : chart_.cells) {
      const Box box = box_of(cell);
      canvas_.rectangle(box, {heat_colour(cell.quality)});
      if (!has_room) continue;
      canvas_.text({(box.left + box.right) / 2, (box.top + box.bottom) / 2 + kHalfCapital},
                   cell_text(cell.value),
                   {kLabelSize - 1, Anchor::kMiddle, cell.quality > 0.5 ? 0x000000U : 0xffffffU});
    }
  }

  const Chart& chart_;
  Canvas& canvas_;
  Box box_;
  Box plot_;  // shrinks as the parts around it take their room
  Scale x_;
  Scale y_;
  std::vector<Pen> pens_;  // one for each layer
};

}  // namespace

void paint_chart(const Chart& chart, const Box& box, Canvas& canvas) {
  ChartPainter(chart, box, canvas).paint();
}

std::string fitted_text(std::string_view text, double size, double width) {
  constexpr std::size_t kMaxCharacters = 300;
  std::string fitted = printable(text);
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < fitted.size();
       at += first_character(std::string_view(fitted).substr(at)).size)
    starts.push_back(at);
  const std::string whole = fitted;
  // Names often differ only at their ends.
  for (std::size_t half = std::min(starts.size(), kMaxCharacters) / 2;
       half > 0 && text_width(fitted, size) > width; --half)
    fitted = whole.substr(0, starts[half]) + "\u2026" + whole.substr(starts[starts.size() - half]);
  return fitted;
}

}  // namespace sweep
