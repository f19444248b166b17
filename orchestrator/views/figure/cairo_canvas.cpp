#include <cairo-pdf.h>
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "orchestrator/base/error.h"
#include "orchestrator/views/figure/canvas.h"
#include "orchestrator/views/figure/fonts.h"

namespace sweep {
namespace {

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;
using Context = std::unique_ptr<cairo_t, decltype(&cairo_destroy)>;

// Without hinting, a text has the same width at every resolution.
Context make_context(cairo_surface_t* surface) {
  Context context(cairo_create(surface), cairo_destroy);
  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_set_font_options(context.get(), options);
  cairo_font_options_destroy(options);
  return context;
}

cairo_status_t write_bytes(void* file, const unsigned char* bytes, unsigned size) {
  return std::fwrite(bytes, 1, size, static_cast<std::FILE*>(file)) == size ? CAIRO_STATUS_SUCCESS
                                                                            : CAIRO_STATUS_WRITE_ERROR;
}

class CairoCanvas : public Canvas {
 public:
  CairoCanvas(ImageFormat format, Position size, const std::string& title, std::FILE* out)
      : is_png_(format == ImageFormat::kPng),
        out_(out),
        surface_(is_png_ ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, pixels(size.x), pixels(size.y))
                         : cairo_pdf_surface_create_for_stream(write_bytes, out, size.x, size.y),
                 cairo_surface_destroy),
        context_(make_context(surface_.get())) {
    if (is_png_) {
      cairo_scale(context_.get(), pixels(size.x) / size.x, pixels(size.y) / size.y);
    } else {
      cairo_pdf_surface_restrict_to_version(surface_.get(),
                                            CAIRO_PDF_VERSION_1_5);  // pdfLaTeX warns of later ones
      cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_TITLE, title.c_str());
    }
    cairo_set_line_join(context_.get(), CAIRO_LINE_JOIN_ROUND);
  }

  void line(std::span<const Position> points, const Pen& pen) override {
    trace(points, pen.paint);
    cairo_set_line_width(context_.get(), pen.width);
    cairo_set_dash(context_.get(), pen.dashes.data(), static_cast<int>(pen.dashes.size()), 0);
    cairo_stroke(context_.get());
  }

  void polygon(std::span<const Position> corners, Paint paint) override {
    trace(corners, paint);
    cairo_fill(context_.get());
  }

  void dot(Position centre, double radius, Paint paint) override {
    trace({}, paint);
    cairo_arc(context_.get(), centre.x, centre.y, radius, 0, 2 * std::numbers::pi);
    cairo_fill(context_.get());
  }

  void text(Position at, const std::string& text, const Lettering& lettering) override {
    cairo_t* context = context_.get();
    cairo_save(context);
    trace({}, {lettering.rgb});
    cairo_translate(context, at.x, at.y);
    if (lettering.is_vertical) cairo_rotate(context, -std::numbers::pi / 2);
    cairo_move_to(context, -text_width(text, lettering.size) * static_cast<int>(lettering.anchor) / 2, 0);
    cairo_set_font_size(context, lettering.size);
    for (const TextRun& run : split_by_font(text)) {
      cairo_set_font_face(context, run.font);
      cairo_show_text(context, run.text.c_str());
    }
    cairo_restore(context);
  }

  void clip(const Box& box) override {
    cairo_new_path(context_.get());
    cairo_rectangle(context_.get(), box.left, box.top, box.width(), box.height());
    cairo_clip(context_.get());
  }

  void unclip() override { cairo_reset_clip(context_.get()); }

  void finish() override {
    cairo_status_t status = cairo_status(context_.get());
    if (status == CAIRO_STATUS_SUCCESS && is_png_)
      status = cairo_surface_write_to_png_stream(surface_.get(), write_bytes, out_);
    cairo_surface_finish(surface_.get());
    if (status == CAIRO_STATUS_SUCCESS) status = cairo_surface_status(surface_.get());
    if (status != CAIRO_STATUS_SUCCESS)
      throw EnvironmentError(fmt::format("cannot draw the figure: {}", cairo_status_to_string(status)));
  }

 private:
  static int pixels(double points) {
    constexpr double kPixelsPerInch = 300;
    return static_cast<int>(std::lround(points * kPixelsPerInch / 72));
  }

  void trace(std::span<const Position> points, Paint paint) {
    const auto channel = [&](int shift) { return (paint.rgb >> shift & 0xff) / 255.0; };
    cairo_set_source_rgba(context_.get(), channel(16), channel(8), channel(0), paint.opacity);
    cairo_new_path(context_.get());
    for (const auto& [x, y] : points) cairo_line_to(context_.get(), x, y);
  }

  bool is_png_;
  std::FILE* out_;
  Surface surface_;
  Context context_;
};

}  // namespace

std::unique_ptr<Canvas> make_cairo_canvas(ImageFormat format, Position size, const std::string& title,
                                          std::FILE* out) {
  return std::make_unique<CairoCanvas>(format, size, title, out);
}

double text_width(const std::string& text, double size) {
  static const Context kContext =
      make_context(Surface(cairo_image_surface_create(CAIRO_FORMAT_A8, 1, 1), cairo_surface_destroy).get());
  cairo_set_font_size(kContext.get(), size);
  double width = 0;
  for (const TextRun& run : split_by_font(text)) {
    cairo_text_extents_t extents{};
    cairo_set_font_face(kContext.get(), run.font);
    cairo_text_extents(kContext.get(), run.text.c_str(), &extents);
    width += extents.x_advance;
  }
  return width;
}

}  // namespace sweep
