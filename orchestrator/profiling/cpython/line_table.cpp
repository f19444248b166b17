#include "orchestrator/profiling/cpython/line_table.h"

// CPython describes these formats in Objects/lnotab_notes.txt and InternalDocs/code_objects.md.
namespace sweep::cpython {
namespace {

// Pairs of bytes: a distance in the code, and a signed change of line. In 3.10 the change applies to that
// distance, and before then to what follows it.
int line_from_pairs(std::string_view table, int line, std::int64_t offset, bool is_310) {
  constexpr int kNoLine = -128;
  for (std::size_t i = 0; i + 1 < table.size(); i += 2) {
    const int change = static_cast<std::int8_t>(table[i + 1]);  // NOLINT(bugprone-signed-char-misuse)
    offset -= static_cast<unsigned char>(table[i]);
    if (is_310 ? change != kNoLine : offset >= 0) line += change;
    if (offset < 0) break;
  }
  return line;
}

// Six bits to a byte, the lowest first, and then the sign in the lowest bit.
int signed_varint(std::string_view bytes) {
  constexpr std::size_t kMaxBytes = 4;
  int value = 0;
  for (std::size_t i = 0; i < bytes.size() && i < kMaxBytes; ++i) {
    value |= (bytes[i] & 63) << (6 * i);
    if ((bytes[i] & 64) == 0) break;
  }
  return value % 2 == 1 ? -(value / 2) : value / 2;
}

// Only an entry's first byte has the top bit. It also holds the entry's form, and how much code it covers.
int line_from_locations(std::string_view table, std::int64_t line, std::int64_t offset) {
  enum { kSameLine = 10, kTwoLinesOn = 12, kNoColumns = 13, kLong = 14 };
  for (std::size_t i = 0; i < table.size() && offset >= 0; ++i) {
    const int first = static_cast<unsigned char>(table[i]);
    if (first < 128) continue;
    const int form = first >> 3 & 15;
    if (form >= kSameLine && form <= kTwoLinesOn) line += form - kSameLine;
    if (form == kNoColumns || form == kLong) line += signed_varint(table.substr(i + 1));
    offset -= std::int64_t{2} * ((first & 7) + 1);
  }
  return static_cast<int>(line);
}

}  // namespace

int line_at(int minor, std::string_view table, int first_line, std::int64_t offset) {
  if (offset < 0) return first_line;
  return minor >= 11 ? line_from_locations(table, first_line, offset)
                     : line_from_pairs(table, first_line, offset, minor == 10);
}

}  // namespace sweep::cpython
