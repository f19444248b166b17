#include <algorithm>

#include "ingest/transcript.h"
#include "orchestrator/base/terminal_filter.h"
#include "orchestrator/ingest/capture_splitter.h"
#include "orchestrator/ingest/captured_call.h"

namespace sweep {
namespace {

std::string read_in_pieces(std::string_view output, std::size_t piece) {
  static const std::array kRules = {
      ParsingRules{"val_loss", Scraper()}, ParsingRules{"loss", Scraper(), true},
      ParsingRules{"fit", Scraper(std::vector<std::string>{R"(round (?P<epoch>\S+) fit (?P<fit>\S+))"})}};
  test::Transcript transcript({}, kRules.at(output.size() % kRules.size()));
  const auto read = [&](std::string_view bytes, bool is_record) {
    is_record ? read_captured_call(bytes, transcript.collector, 1)
              : transcript.reader.feed(bytes, Stream::kOutput, 1);
  };
  CaptureSplitter splitter;
  for (std::size_t start = 0; start < output.size(); start += piece)
    splitter.feed(output.substr(start, piece), read);
  splitter.finish(read);
  transcript.finish(true, 2);
  if (!transcript.epochs.empty() && transcript.epochs.begin()->first < 1) std::abort();
  return transcript.text(false) + transcript.steps_text();
}

}  // namespace
}  // namespace sweep

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view output(data, size);
  if (sweep::read_in_pieces(output, 7) != sweep::read_in_pieces(output, size)) std::abort();
  if (sweep::last_lines(output, 12).find('\x1b') != std::string::npos) std::abort();
  return 0;
}
