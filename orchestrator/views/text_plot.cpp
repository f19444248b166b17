#include "orchestrator/views/text_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "orchestrator/base/quote.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

constexpr int kPlotRows = 9;
constexpr std::array<TextStyle, Panel::kMaxSeries> kSeriesTones = {TextStyle::kAccent, TextStyle::kWarning,
                                                                   TextStyle::kBold};

// A grid of characters, each of 2 by 4 dots.
class DotCanvas {
 public:
  explicit DotCanvas(int columns)
      : columns_(columns), cells_(static_cast<std::size_t>(columns * kPlotRows)) {}

  void draw(const Panel& panel, std::size_t series) {
    const CurvePoint* previous = nullptr;
    for (const CurvePoint& point : panel.series[series].points) {
      const CurvePoint* from = std::exchange(previous, std::isfinite(point.value) ? &point : nullptr);
      if (previous == nullptr) continue;
      if (from == nullptr) from = &point;
      const double x = panel.x_position(from->epoch) * (2 * columns_ - 1);
      const double y = (1 - panel.y_position(from->value)) * (4 * kPlotRows - 1);
      const double right = panel.x_position(point.epoch) * (2 * columns_ - 1) - x;
      const double down = (1 - panel.y_position(point.value)) * (4 * kPlotRows - 1) - y;
      const int steps = 1 + static_cast<int>(std::max(right, std::abs(down)));
      for (int i = 0; i <= steps; ++i)
        set(std::lround(x + right * i / steps), std::lround(y + down * i / steps), series);
    }
  }

  std::string row(int number, const Terminal& terminal) const {
    std::string text;
    for (const auto& [dots, series] :
         std::span(cells_).subspan(static_cast<std::size_t>(number) * static_cast<std::size_t>(columns_),
                                   static_cast<std::size_t>(columns_))) {
      const std::string braille = {'\xE2', static_cast<char>(0xA0 | dots >> 6),
                                   static_cast<char>(0x80 | (dots & 0x3F))};
      text += dots == 0 ? " "
                        : terminal.paint(kSeriesTones[series],
                                         terminal.shows_unicode() ? braille : std::string(1, "*o+"[series]));
    }
    return text;
  }

 private:
  struct Cell {
    int dots = 0;
    std::size_t series = 0;
  };

  void set(std::int64_t x, std::int64_t y, std::size_t series) {
    constexpr std::array kBrailleBits = {0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
    Cell& cell = cells_[static_cast<std::size_t>(y / 4 * columns_ + x / 2)];
    cell = {cell.dots | kBrailleBits[static_cast<std::size_t>(y % 4 * 2 + x % 2)], series};
  }

  int columns_;
  std::vector<Cell> cells_;
};

// Puts each series' name where its line ends, so that no colour is needed to tell them apart.
std::array<std::string, kPlotRows> end_labels(const Panel& panel, int width, const Terminal& terminal) {
  const auto last_value = [&](std::size_t series) {
    const std::vector<CurvePoint>& points = panel.series[series].points;
    return std::find_if(points.rbegin(), points.rend(),
                        [](const CurvePoint& point) { return std::isfinite(point.value); })
        ->value;
  };
  std::array<std::string, kPlotRows> labels;
  labels.fill(std::string(static_cast<std::size_t>(width), ' '));
  if (width == 0) return labels;
  std::vector<std::size_t> from_top;
  for (std::size_t i = 0; i < panel.series.size(); ++i) from_top.push_back(i);
  std::ranges::sort(from_top, std::greater(), last_value);
  std::size_t free_row = 0;
  for (std::size_t left = from_top.size(); const std::size_t series : from_top) {
    const auto wanted = static_cast<std::size_t>((1 - panel.y_position(last_value(series))) * kPlotRows);
    const std::size_t row = std::clamp(wanted, free_row, kPlotRows - left--);
    labels[row] =
        terminal.paint(kSeriesTones[series], fit_to_width(" " + printable(panel.series[series].name), width));
    free_row = row + 1;
  }
  return labels;
}

std::string value_at_row(const Panel& panel, int row) {
  if (row % 4 != 0) return "";
  const double size = std::max(std::abs(panel.low), std::abs(panel.high));
  const int digits =
      std::clamp(2 + static_cast<int>(std::ceil(std::log10(size / (panel.high - panel.low)))), 3, 7);
  return fmt::format("{:.{}g}", std::lerp(panel.high, panel.low, row / (kPlotRows - 1.0)), digits);
}

// Returns lines that are all `width` columns wide.
std::vector<std::string> draw_text_panel(const Panel& panel, int width, const Terminal& terminal) {
  int margin = 6;
  for (int row = 0; row < kPlotRows; ++row)
    margin = std::max(margin, display_width(value_at_row(panel, row)));
  int label_width = 0;
  for (const Series& series : panel.series)
    label_width = std::max(label_width, 1 + display_width(printable(series.name)));
  label_width = panel.series.size() == 1 ? 0 : std::min(label_width, width * 3 / 8);
  const int columns = std::max(4, width - margin - 2 - label_width);

  DotCanvas canvas(columns);
  for (std::size_t series = 0; series < panel.series.size(); ++series) canvas.draw(panel, series);
  const auto labels = end_labels(panel, label_width, terminal);
  const bool is_unicode = terminal.shows_unicode();
  std::vector<std::string> lines = {
      terminal.paint(TextStyle::kBold, fit_to_width(printable(panel.title), width))};
  for (int row = 0; row < kPlotRows; ++row) {
    const std::string value = value_at_row(panel, row);
    const char* axis = value.empty() ? (is_unicode ? "\u2502" : "|") : (is_unicode ? "\u2524" : "+");
    lines.push_back(terminal.paint(TextStyle::kFaint, fmt::format("{:>{}} {}", value, margin, axis)) +
                    canvas.row(row, terminal) + labels[static_cast<std::size_t>(row)]);
  }
  const std::string first = fmt::format("{} {}", panel.axis_name(), panel.first_epoch);
  const std::string last = panel.last_epoch == panel.first_epoch ? "" : fmt::format(" {}", panel.last_epoch);
  lines.push_back(
      terminal.paint(TextStyle::kFaint, fit_to_width(fmt::format("{:{}}{}{:>{}}", "", margin + 2, first, last,
                                                                 std::max(0, columns - display_width(first))),
                                                     width)));
  return lines;
}

}  // namespace

std::string draw_text_plots(const std::vector<Panel>& panels, const Terminal& terminal) {
  constexpr int kMinPanelWidth = 38;
  constexpr int kMaxPanelWidth = 64;
  constexpr std::string_view kGap = "  ";
  const int total_width = std::max(terminal.width() - 1, 24) + static_cast<int>(kGap.size());
  const int panels_per_row = std::clamp(total_width / (kMinPanelWidth + static_cast<int>(kGap.size())), 1, 3);
  const int width = std::min(total_width / panels_per_row - static_cast<int>(kGap.size()), kMaxPanelWidth);
  std::string text;
  for (std::span<const Panel> rest = panels; !rest.empty();) {
    const auto row = rest.first(std::min(rest.size(), static_cast<std::size_t>(panels_per_row)));
    rest = rest.subspan(row.size());
    std::vector<std::string> lines(kPlotRows + 2);
    for (const Panel& panel : row) {
      for (auto line = lines.begin(); const std::string& part : draw_text_panel(panel, width, terminal))
        line++->append(part).append(kGap);
    }
    text += '\n';
    for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace sweep
