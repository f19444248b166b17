#include "orchestrator/cli/figure_file.h"

#include <fmt/format.h>

#include "orchestrator/app/messages.h"
#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/cli/output_file.h"

namespace sweep {

ImageFormat image_format_of(const fs::path& file) {
  const std::string extension = lowercase(file.extension().string());
  if (extension == ".png") return ImageFormat::kPng;
  if (extension == ".pdf") return ImageFormat::kPdf;
  if (extension == ".svg" || extension.empty()) return ImageFormat::kSvg;
  throw UsageError(fmt::format("end {} with .svg, .png or .pdf", in_quotes(file.string())));
}

Position parse_figure_size(const std::string& text) {
  constexpr double kPointsPerInch = 72;
  const bool has_unit = text.ends_with("cm") || text.ends_with("in");
  const double inches_per_unit = text.ends_with("cm") ? 1 / 2.54 : 1;
  std::vector<double> points;
  for (const std::string_view side :
       split(std::string_view(text).substr(0, text.size() - (has_unit ? 2 : 0)), 'x')) {
    const double inches = parse_real(trim(side)).value_or(0) * inches_per_unit;
    points.push_back(inches >= 1.5 && inches <= 20 ? inches * kPointsPerInch : 0);
  }
  if (points.size() != 2 || points[0] == 0 || points[1] == 0)
    throw UsageError(fmt::format("--size is like 6.5x3 or 16x8cm, with sides of 1.5 to 20 inches, not {}",
                                 in_quotes(text)));
  return {points[0], points[1]};
}

void write_figure_file(const Figure& figure, const fs::path& file, const fs::path& database) {
  write_output_file(file, database,
                    [&](std::FILE* out) { write_figure(figure, image_format_of(file), out); });
  if (file != "-") say(fmt::format("Wrote {}.", file.string()));
}

}  // namespace sweep
