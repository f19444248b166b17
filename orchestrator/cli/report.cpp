#include <fmt/format.h>

#include <set>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/cli/output_file.h"
#include "orchestrator/cli/page_options.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/web/page.h"

namespace sweep {
namespace {

class ReportCommand : public Command {
 public:
  Syntax syntax() override {
    return {"report", "Write the results as one HTML file, which works offline",
            page_options({"-o,--output", "FILE", "Where to (report.html); - for standard output", &file_},
                         options_),
            "  sweep report\n"
            "  sweep report -o units.html --no-logs"};
  }

  int run(const CommonOptions& common) override {
    static const std::set<std::string> kPictures = {".eps", ".jpeg", ".jpg", ".pdf", ".png", ".svg"};
    static const std::set<std::string> kTables = {".csv", ".json", ".md", ".tex"};
    const std::string extension = lowercase(fs::path(file_).extension().string());
    if (kPictures.contains(extension) || kTables.contains(extension)) {
      throw UsageError(fmt::format("a report is HTML, so end {} with .html; {}", in_quotes(file_),
                                   kTables.contains(extension) ? "`sweep top --format` writes tables"
                                                               : "`sweep plot` draws SVG, PNG and PDF"));
    }
    read_sweep(common, [&](const SweepReader& reader) {
      std::string page;
      write_output_file(file_, reader.database().path(), [&](std::FILE* out) {
        page = assemble_page(reader.sweep().name, pack_data(page_data(reader, options_)));
        fmt::print(out, "{}", page);
      });
      if (file_ != "-")
        say(fmt::format("Wrote {} ({}). Open it in a browser.", file_, format_size(std::ssize(page))));
    });
    return kDone;
  }

 private:
  std::string file_ = "report.html";
  PageOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() {
  return std::make_unique<ReportCommand>();
}

}  // namespace sweep
