#include <fmt/format.h>

#include <bit>
#include <boost/crc.hpp>

#include "orchestrator/ingest/files/row_parser.h"

namespace sweep {
namespace {

std::string parse_in_pieces(decltype(make_csv_parser) make, std::string_view bytes, std::size_t piece) {
  std::string seen;
  const auto parser =
      make({[&](const ParsedLine& row, std::int64_t place) {
              if (row.metrics.empty() || row.step.value_or(0) < 0 || row.epoch.value_or(0) < 0) std::abort();
              for (const Metric& metric : row.metrics)
                seen += fmt::format("{} {} {} {}\n", place, row.step.value_or(-1), metric.name, metric.value);
            },
            [&](const std::string& problem, std::int64_t) { seen += problem; }});
  for (std::size_t start = 0; start < bytes.size(); start += piece) parser->feed(bytes.substr(start, piece));
  parser->finish();
  return seen;
}

// The fuzzer cannot find checksums, so its input is also tried as the contents of a sound record.
std::string with_checksum(std::string_view bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  const auto sum = std::bit_cast<std::array<char, 4>>(
      std::rotr(static_cast<std::uint32_t>(crc.checksum()), 15) + 0xA282EAD8U);
  return std::string(bytes).append(sum.data(), sum.size());
}

}  // namespace
}  // namespace sweep

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace sweep;
  const std::string_view bytes(data, size);
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{size});
  const std::string record = with_checksum({length.data(), length.size()}) + with_checksum(bytes);
  const auto check = [](decltype(make_csv_parser) make, std::string_view file) {
    if (parse_in_pieces(make, file, 7) != parse_in_pieces(make, file, file.size())) std::abort();
  };
  for (const auto make : {make_csv_parser, make_json_parser, make_event_parser}) check(make, bytes);
  check(make_event_parser, record + record);
  return 0;
}
