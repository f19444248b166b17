#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace sweep {

enum class ImageFormat { kSvg, kPng, kPdf };

// On a canvas: in points of 1/72 inch, from the top left corner. In a chart: the values on its axes.
struct Position {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  double width() const { return right - left; }
  double height() const { return bottom - top; }
};

struct Paint {
  std::uint32_t rgb = 0;
  double opacity = 1;
};

struct Pen {
  Paint paint;
  double width = 1;
  std::vector<double> dashes;
};

struct Lettering {
  enum class Anchor { kStart, kMiddle, kEnd };

  double size = 8;
  Anchor anchor = Anchor::kStart;
  std::uint32_t rgb = 0x1b1f24;
  bool is_vertical = false;  // it reads upwards
};

// A white page to draw on.
class Canvas {
 public:
  virtual ~Canvas() = default;

  virtual void line(std::span<const Position> points, const Pen& pen) = 0;
  virtual void polygon(std::span<const Position> corners, Paint paint) = 0;
  virtual void dot(Position centre, double radius, Paint paint) = 0;
  // `text` must be printable. `at` is on its baseline.
  virtual void text(Position at, const std::string& text, const Lettering& lettering) = 0;

  // Until `unclip`, nothing is drawn outside the box.
  virtual void clip(const Box& box) = 0;
  virtual void unclip() = 0;

  // Completes the file. Throws EnvironmentError.
  virtual void finish() = 0;

  void rectangle(const Box& box, Paint paint) {
    polygon({{{box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}}},
            paint);
  }
};

// Cairo would turn an SVG's text into outlines, which nobody can search or edit. So that one is written here.
std::unique_ptr<Canvas> make_svg_canvas(Position size, const std::string& title, std::FILE* out);
std::unique_ptr<Canvas> make_cairo_canvas(ImageFormat format, Position size, const std::string& title,
                                          std::FILE* out);

// In points, with the font of PNG and PDF files. A viewer's font for SVG is seldom wider.
double text_width(const std::string& text, double size);

}  // namespace sweep
