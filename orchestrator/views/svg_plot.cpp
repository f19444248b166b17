#include "orchestrator/views/svg_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/views/terminal.h"

namespace sweep {
namespace {

constexpr int kPanelWidth = 440;
constexpr int kPanelHeight = 280;
constexpr int kPlotWidth = 350;
constexpr int kPlotHeight = 180;

struct LineStyle {
  const char* colour;
  const char* dashes;
};

// Okabe and Ito's colour-blind-safe palette, with dashes for black-and-white print.
constexpr std::array<LineStyle, Panel::kMaxSeries> kLineStyles = {
    {{"#0072b2", "none"}, {"#d55e00", "7 4"}, {"#009e73", "2 3"}}};
constexpr LineStyle kFaintStyle = {"#c9ced6", "none"};

std::string svg_text(double x, double y, std::string_view attributes, std::string_view text,
                     int max_columns) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)"
                     "\n",
                     x, y, attributes, markup_text(cut_to_width(printable(text), max_columns)));
}

// Each run of finite values starts with a dot, so that a single value is visible.
std::string svg_line(const Panel& panel, const Series& series, const LineStyle& style, std::string path) {
  constexpr std::size_t kMaxPoints = 2 * kPlotWidth;
  std::string markers;
  for (bool is_joined = false; const auto& [epoch, value] : downsample(series.points, kMaxPoints)) {
    const bool follows = std::exchange(is_joined, std::isfinite(value));
    if (!is_joined) continue;
    const double x = panel.x_position(epoch) * kPlotWidth;
    const double y = (1 - panel.y_position(value)) * kPlotHeight;
    path += fmt::format("{}{:.1f} {:.1f}", follows ? 'L' : 'M', x, y);
    if (!follows)
      markers += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"/>)", x, y, style.colour);
  }
  return fmt::format(R"(<path d="{}" stroke="{}" stroke-dasharray="{}" stroke-width="2" fill="none"/>{})",
                     path, style.colour, style.dashes, markers) +
         '\n';
}

std::string svg_dots(const Panel& panel, const Series& series, const LineStyle& style, std::string path) {
  std::set<std::pair<long, long>> drawn;  // one dot for each pixel, however many trials there are
  for (const auto& [position, value] : series.points) {
    if (!std::isfinite(value)) continue;
    const double x = panel.x_position(position) * kPlotWidth;
    const double y = (1 - panel.y_position(value)) * kPlotHeight;
    if (drawn.emplace(std::lround(x), std::lround(y)).second) path += fmt::format("M{:.1f} {:.1f}h0.1", x, y);
  }
  return fmt::format(R"(<path d="{}" stroke="{}" stroke-width="{}" stroke-linecap="round" fill="none"/>)",
                     path, style.colour, drawn.size() > 200 ? 3 : 6) +
         '\n';
}

std::vector<Tick> horizontal_ticks(const Panel& panel) {
  if (!panel.x_ticks.empty()) return panel.x_ticks;
  std::vector<Tick> ticks;
  for (const double tick :
       ticks_between(static_cast<double>(panel.first_epoch), static_cast<double>(panel.last_epoch), 1))
    ticks.push_back({std::llround(tick), fmt::format("{:.0f}", tick)});
  return ticks;
}

std::string svg_axes(const Panel& panel) {
  std::string svg;
  for (const double tick : ticks_between(panel.low, panel.high, 0)) {
    const double y = (1 - panel.y_position(tick)) * kPlotHeight;
    svg += fmt::format(R"(<path d="M0 {:.1f}h{}" stroke="#e3e6ea"/>)", y, kPlotWidth);
    svg += svg_text(-6, y + 4, R"(text-anchor="end")", fmt::format("{:.7g}", tick), 12);
  }
  const int max_columns = panel.x_ticks.size() > 4 ? 8 : 14;
  for (const auto& [position, label] : horizontal_ticks(panel)) {
    svg += svg_text(panel.x_position(position) * kPlotWidth, kPlotHeight + 18, R"(text-anchor="middle")",
                    label, max_columns);
  }
  return svg +
         svg_text(kPlotWidth / 2.0, kPlotHeight + 34, R"(text-anchor="middle")",
                  panel.x_name.empty() ? panel.axis_name() : panel.x_name, 50) +
         fmt::format(R"(<path d="M0 0v{}h{}" fill="none" stroke="#8a929c"/>)", kPlotHeight, kPlotWidth);
}

std::string svg_panel(const Panel& panel) {
  std::string svg = svg_axes(panel) +
                    svg_text(0, -28, R"(font-size="13" font-weight="bold" fill="#1b1f24")", panel.title, 44);
  for (const Series& series : panel.series) {
    if (series.mark == Mark::kFaintLine) svg += svg_line(panel, series, kFaintStyle, "");
  }
  const int legend_width = kPlotWidth / static_cast<int>(std::min(panel.series.size(), Panel::kMaxSeries));
  for (int i = 0; const Series& series : panel.series) {
    if (series.mark == Mark::kFaintLine) continue;
    const bool has_legend = panel.series.size() > 1;
    const LineStyle& style = kLineStyles.at(static_cast<std::size_t>(i));
    if (has_legend) svg += svg_text(i * legend_width + 24, -10, "", series.name, (legend_width - 24) / 7);
    svg +=
        series.mark == Mark::kDots
            ? svg_dots(panel, series, style,
                       has_legend ? fmt::format("M{} -14h0.1", i * legend_width + 14) : "")
            : svg_line(panel, series, style, has_legend ? fmt::format("M{} -14h18", i * legend_width) : "");
    ++i;
  }
  return svg;
}

}  // namespace

void write_svg_plots(const std::string& heading, const std::vector<std::string>& details,
                     const std::vector<Panel>& panels, std::FILE* out) {
  constexpr int kMaxPanels = 12;
  std::string body = svg_text(20, 30, R"(font-size="17" font-weight="bold" fill="#1b1f24")", heading, 80);
  int top = 34;
  for (const std::string& line : details) body += svg_text(20, top += 17, R"(font-size="12")", line, 125);
  if (panels.size() > kMaxPanels)
    body += svg_text(20, top += 17, "", fmt::format("The first {} of {} panels.", kMaxPanels, panels.size()),
                     125);
  const int count = std::min(static_cast<int>(panels.size()), kMaxPanels);
  for (int i = 0; i < count; ++i) {
    body += fmt::format("<g transform=\"translate({} {})\">\n{}</g>\n", 70 + i % 2 * kPanelWidth,
                        top + 64 + i / 2 * kPanelHeight, svg_panel(panels[static_cast<std::size_t>(i)]));
  }
  fmt::print(
      out,
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="11" fill="#555d68">
<title>{2}</title>
<rect width="{0}" height="{1}" fill="#fff"/>
{3}</svg>
)",
      2 * kPanelWidth, top + 16 + (count + 1) / 2 * kPanelHeight, markup_text(heading), body);
}

}  // namespace sweep
