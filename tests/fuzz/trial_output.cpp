#include <algorithm>

#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/ingest/output_reader.h"

namespace sweep {
namespace {

std::string read_in_pieces(std::string_view output, std::size_t piece) {
  static const std::array kRules = {
      ParsingRules{"val_loss", Scraper()},
      ParsingRules{"fit", Scraper(std::vector<std::string>{R"(round (?P<epoch>\S+) fit (?P<fit>\S+))"})}};
  std::string seen;
  MetricCollector collector({}, "",
                            {[&](const EpochReport& report) {
                               if (report.epoch < 1) std::abort();
                               for (const Metric& metric : report.metrics)
                                 seen += std::to_string(report.epoch) + metric.name +
                                         std::to_string(metric.value);
                             },
                             [](const std::string&) {}});
  OutputReader reader({}, kRules.at(output.size() % 2), collector);
  for (std::size_t start = 0; start < output.size(); start += piece)
    reader.feed(output.substr(start, piece), Stream::kOutput, 1);
  reader.finish(2);
  collector.finish(true, 2);
  return seen;
}

}  // namespace
}  // namespace sweep

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view output(data, size);
  if (sweep::read_in_pieces(output, 7) != sweep::read_in_pieces(output, size)) std::abort();
  if (sweep::last_lines(output, 12).find('\x1b') != std::string::npos) std::abort();
  return 0;
}
