#pragma once

#include "orchestrator/base/file.h"
#include "orchestrator/views/figure/chart.h"

namespace sweep {

// By the file's extension; SVG if it has none. Throws UsageError for another.
ImageFormat image_format_of(const fs::path& file);

// Reads "WIDTHxHEIGHT" in inches, or with a unit. Throws UsageError.
Position parse_figure_size(const std::string& text);

void write_figure_file(const Figure& figure, const fs::path& file, const fs::path& database);

}  // namespace sweep
