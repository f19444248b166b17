// Reads the scalars in a TensorBoard event file. The field numbers are those of TensorFlow's event.proto,
// summary.proto and tensor.proto.

#include <array>
#include <bit>
#include <boost/crc.hpp>
#include <protozero/pbf_reader.hpp>

#include "orchestrator/ingest/files/row_parser.h"

namespace sweep {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::tag_and_type;

// A record is its length, that length's checksum, an event, and the event's checksum.
constexpr std::size_t kLengthBytes = 8;
constexpr std::size_t kChecksumBytes = 4;
// Larger events hold images or graphs, and are skipped.
constexpr std::uint64_t kMaxEventBytes = 1 << 20;

template <typename Number>
Number load_number(std::string_view bytes) {
  static_assert(std::endian::native == std::endian::little);
  std::array<char, sizeof(Number)> copy{};
  bytes.copy(copy.data(), copy.size());
  return std::bit_cast<Number>(copy);
}

// Whether the `size` bytes at the start are followed by their checksum, a masked CRC-32C.
bool has_checksum(std::string_view bytes, std::size_t size) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc;
  crc.process_bytes(bytes.data(), size);
  const auto masked = std::rotr(static_cast<std::uint32_t>(crc.checksum()), 15) + 0xA282EAD8U;
  return masked == load_number<std::uint32_t>(bytes.substr(size));
}

constexpr std::uint32_t bytes_field(std::uint32_t number) {
  return tag_and_type(number, pbf_wire_type::length_delimited);
}

std::optional<double> scalar_in_tensor(pbf_reader tensor) {
  enum : std::uint32_t { kType = 1, kShape = 2, kContent = 4, kFloats = 5, kDoubles = 6 };
  enum : int { kFloat = 1, kDouble = 2 };
  int type = 0;
  std::string bytes;
  while (tensor.next()) {
    switch (tensor.tag_and_type()) {
      case tag_and_type(kType, pbf_wire_type::varint):
        type = tensor.get_enum();
        break;
      case bytes_field(kShape):
        if (!tensor.get_view().empty()) return std::nullopt;
        break;
      case bytes_field(kContent):
      case bytes_field(kFloats):
      case bytes_field(kDoubles):
        bytes = tensor.get_bytes();
        break;
      default:
        tensor.skip();
    }
  }
  if (type == kFloat && bytes.size() == sizeof(float)) return load_number<float>(bytes);
  if (type == kDouble && bytes.size() == sizeof(double)) return load_number<double>(bytes);
  return std::nullopt;
}

void read_summary_value(pbf_reader value, ParsedLine& row) {
  enum : std::uint32_t { kTag = 1, kSimpleValue = 2, kTensor = 8 };
  std::string name;
  std::optional<double> number;
  while (value.next()) {
    switch (value.tag_and_type()) {
      case bytes_field(kTag):
        name = value.get_string();
        break;
      case tag_and_type(kSimpleValue, pbf_wire_type::fixed32):
        number = value.get_float();
        break;
      case bytes_field(kTensor):
        number = scalar_in_tensor(value.get_message());
        break;
      default:
        value.skip();
    }
  }
  if (number && !name.empty() && name != "epoch") row.metrics.push_back({name, *number});
}

ParsedLine read_event_record(std::string_view bytes) {
  enum : std::uint32_t { kStep = 2, kSummary = 5 };
  constexpr std::uint32_t kValueInSummary = 1;
  ParsedLine row{.has_step = true, .step = 0};
  for (pbf_reader event(bytes.data(), bytes.size()); event.next();) {
    if (event.tag_and_type() == tag_and_type(kStep, pbf_wire_type::varint)) {
      row.step = as_step(static_cast<double>(event.get_int64()));
    } else if (event.tag_and_type() == bytes_field(kSummary)) {
      for (pbf_reader summary = event.get_message();
           summary.next(kValueInSummary, pbf_wire_type::length_delimited);)
        read_summary_value(summary.get_message(), row);
    } else {
      event.skip();
    }
  }
  return row;
}

class EventParser : public RowParser {
 public:
  using RowParser::RowParser;

  void feed(std::string_view bytes) override {
    if (has_given_up_) return;
    std::string_view rest = unread_.append(bytes);
    while (read_record(rest)) {
    }
    unread_.erase(0, unread_.size() - rest.size());
  }

 private:
  // Removes one record from `rest`. Returns false if it needs more bytes.
  bool read_record(std::string_view& rest) {
    const std::uint64_t skipped = std::min<std::uint64_t>(to_skip_, rest.size());
    rest.remove_prefix(skipped);
    to_skip_ -= skipped;
    constexpr std::size_t kHeaderBytes = kLengthBytes + kChecksumBytes;
    if (rest.size() < kHeaderBytes) return false;
    const auto length = load_number<std::uint64_t>(rest);
    has_given_up_ = !has_checksum(rest, kLengthBytes) || length > UINT32_MAX;
    if (has_given_up_) {
      handlers_.on_problem("the record is damaged. The rest of the file is ignored", records_ + 1);
      return false;
    }
    if (length <= kMaxEventBytes && rest.size() < kHeaderBytes + length + kChecksumBytes) return false;
    ++records_;
    if (length <= kMaxEventBytes) pass_on(rest.substr(kHeaderBytes), length);
    to_skip_ = kHeaderBytes + length + kChecksumBytes;
    return true;
  }

  void pass_on(std::string_view bytes, std::size_t length) const {
    std::optional<ParsedLine> row;
    try {
      if (has_checksum(bytes, length)) row = read_event_record(bytes.substr(0, length));
    } catch (const protozero::exception&) {
      row.reset();
    }
    if (!row) return handlers_.on_problem("the record is damaged", records_);
    if (!row->metrics.empty()) handlers_.on_row(std::move(*row), records_);
  }

  std::string unread_;
  std::uint64_t to_skip_ = 0;
  std::int64_t records_ = 0;
  bool has_given_up_ = false;
};

}  // namespace

std::unique_ptr<RowParser> make_event_parser(RowParser::Handlers handlers) {
  return std::make_unique<EventParser>(std::move(handlers));
}

}  // namespace sweep
