#include "orchestrator/views/figure/chart.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/views/figure/chart_painter.h"

namespace sweep {

void write_figure(const Figure& figure, ImageFormat format, std::FILE* out) {
  constexpr std::size_t kMaxCharts = 12;
  constexpr double kHeadingSize = 11;
  constexpr double kDetailSize = 8;
  constexpr double kDetailHeight = 11;
  std::vector<std::string> details = figure.details;
  if (figure.charts.size() > kMaxCharts)
    details.push_back(fmt::format("The first {} of {} panels.", kMaxCharts, figure.charts.size()));
  const std::size_t count = std::min(figure.charts.size(), kMaxCharts);
  const std::size_t columns = details.empty() && count == 1 ? 1 : 2;
  const std::size_t rows = (count + columns - 1) / columns;
  const double margin = columns == 1 ? 2 : 7;
  const double top = details.empty() ? 0 : 26 + kDetailHeight * static_cast<double>(details.size());
  const auto [width, height] = figure.chart_size;
  const Position size = {width * static_cast<double>(columns), top + height * static_cast<double>(rows)};

  const auto canvas = format == ImageFormat::kSvg
                          ? make_svg_canvas(size, figure.heading, out)
                          : make_cairo_canvas(format, size, printable(figure.heading), out);
  canvas->rectangle({0, 0, size.x, size.y}, {0xffffff});
  if (!details.empty())
    canvas->text({margin, 18}, fitted_text(figure.heading, kHeadingSize, size.x - 2 * margin),
                 {kHeadingSize});
  for (double y = 20; const std::string& line : details) {
    canvas->text({margin, y += kDetailHeight}, fitted_text(line, kDetailSize, size.x - 2 * margin),
                 {.size = kDetailSize, .rgb = 0x59626e});
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = i / columns;
    const Position corner = {width * static_cast<double>(i % columns),
                             top + height * static_cast<double>(row)};
    paint_chart(figure.charts[i],
                {corner.x + margin, corner.y + margin, corner.x + width - margin, corner.y + height - margin},
                *canvas);
  }
  canvas->finish();
}

}  // namespace sweep
