#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/views/figure/canvas.h"

namespace sweep {
namespace {

std::string svg_paint(std::string_view role, Paint paint) {
  return fmt::format(R"({}="#{:06x}")", role, paint.rgb) +
         (paint.opacity < 1 ? fmt::format(R"( {}-opacity="{:.2f}")", role, paint.opacity) : "");
}

std::string svg_path(std::span<const Position> points) {
  std::string path;
  for (const auto& [x, y] : points) path += fmt::format("{}{:.2f} {:.2f}", path.empty() ? 'M' : 'L', x, y);
  return path;
}

class SvgCanvas : public Canvas {
 public:
  SvgCanvas(Position size, const std::string& title, std::FILE* out) : out_(out) {
    fmt::print(
        out_,
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.1f}pt" height="{1:.1f}pt" viewBox="0 0 {0:.1f} {1:.1f}" )"
        R"(font-family="DejaVu Sans, Helvetica, Arial, sans-serif" stroke-linejoin="round">)"
        "\n<title>{2}</title>\n",
        size.x, size.y, markup_text(title));
  }

  void line(std::span<const Position> points, const Pen& pen) override {
    fmt::print(
        out_, "<path d=\"{}\" fill=\"none\" {} stroke-width=\"{}\"{}/>\n", svg_path(points),
        svg_paint("stroke", pen.paint), pen.width,
        pen.dashes.empty() ? "" : fmt::format(R"( stroke-dasharray="{}")", fmt::join(pen.dashes, " ")));
  }

  void polygon(std::span<const Position> corners, Paint paint) override {
    fmt::print(out_, "<path d=\"{}Z\" {}/>\n", svg_path(corners), svg_paint("fill", paint));
  }

  void dot(Position centre, double radius, Paint paint) override {
    fmt::print(out_, "<circle cx=\"{:.2f}\" cy=\"{:.2f}\" r=\"{}\" {}/>\n", centre.x, centre.y, radius,
               svg_paint("fill", paint));
  }

  void text(Position at, const std::string& text, const Lettering& lettering) override {
    constexpr std::array kAnchors = {"start", "middle", "end"};
    fmt::print(
        out_,
        "<text transform=\"translate({:.2f} {:.2f}){}\" font-size=\"{}\" text-anchor=\"{}\" {}>{}</text>\n",
        at.x, at.y, lettering.is_vertical ? " rotate(-90)" : "", lettering.size,
        kAnchors.at(static_cast<std::size_t>(lettering.anchor)), svg_paint("fill", {lettering.rgb}),
        markup_text(text));
  }

  // Pictures in one notebook share their ids, so equal ids must mean equal boxes.
  void clip(const Box& box) override {
    const std::string shape = fmt::format(R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}"/>)",
                                          box.left, box.top, box.width(), box.height());
    fmt::print(out_, "<clipPath id=\"c{0:x}\">{1}</clipPath>\n<g clip-path=\"url(#c{0:x})\">\n",
               stable_hash(shape), shape);
  }

  void unclip() override { fmt::print(out_, "</g>\n"); }
  void finish() override { fmt::print(out_, "</svg>\n"); }

 private:
  std::FILE* out_;
};

}  // namespace

std::unique_ptr<Canvas> make_svg_canvas(Position size, const std::string& title, std::FILE* out) {
  return std::make_unique<SvgCanvas>(size, title, out);
}

}  // namespace sweep
