#include "worker/data/decode.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "orchestrator/base/utf8.h"
#include "worker/base/error.h"
#include "worker/base/text.h"
#include "worker/data/gunzip.h"
#include "worker/data/spec.h"

namespace worker {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kSampleBytes = 4096;
constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20U;
constexpr std::string_view kUtf8Bom = "\xef\xbb\xbf";

using Signature = std::pair<std::string_view, std::string_view>;

constexpr std::array kByteOrderMarks{
    Signature{"\xff\xfe\0\0"sv, "UTF-32LE"}, Signature{"\0\0\xfe\xff"sv, "UTF-32BE"},
    Signature{"\xff\xfe", "UTF-16LE"}, Signature{"\xfe\xff", "UTF-16BE"}, Signature{kUtf8Bom, "UTF-8"}};

constexpr std::array kOtherFormats{
    Signature{"PK\3\4", "a spreadsheet or zip archive. Save or unpack it as CSV"},
    Signature{"\xd0\xcf\x11\xe0", "an Excel workbook. Save it as CSV"},
    Signature{"PAR1\x15", "a Parquet file. Save it as CSV"},
    Signature{"\x93NUMPY", "a NumPy array. Save it as CSV"},
    Signature{"\0\0\x08"sv, "an IDX file. Pass its folder as --data"}};

// Detects the encoding from a byte-order mark or from UTF-16's zero bytes. Returns "" if there is neither.
std::string_view detect_encoding(std::string_view bytes) {
  for (const auto& [mark, encoding] : kByteOrderMarks) {
    if (bytes.starts_with(mark)) return encoding;
  }
  // In UTF-16, digits and separators have every other byte zero.
  const std::string_view sample = bytes.substr(0, kSampleBytes);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < sample.size(); ++i) zeros[i % 2] += sample[i] == 0 ? 1 : 0;
  if (zeros[1] > sample.size() / 4 && zeros[0] < zeros[1] / 8) return "UTF-16LE";
  if (zeros[0] > sample.size() / 4 && zeros[1] < zeros[0] / 8) return "UTF-16BE";
  return {};
}

std::string to_utf8(const std::string& name, std::string& bytes, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw InputError("--encoding: {} is not known here. 'iconv --list' shows the names", in_quotes(encoding));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text;
  char* input = bytes.data();
  std::size_t input_left = bytes.size();
  while (input_left > 0) {
    std::array<char, 1U << 16U> buffer;
    char* output = buffer.data();
    std::size_t output_left = buffer.size();
    const bool failed =
        iconv(opened, &input, &input_left, &output, &output_left) == static_cast<std::size_t>(-1) &&
        errno != E2BIG;
    text.append(buffer.data(), output);
    if (failed) {
      throw InputError(
          "{}: line {} is not {} text. Save it as CSV in UTF-8, or name its encoding with --encoding", name,
          std::ranges::count(text, '\n') + 1, encoding);
    }
  }
  return text;
}

void normalise_line_ends(const std::string& name, std::string& text) {
  std::size_t size = 0;
  std::size_t line = 1;
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    const char letter = text[i] == '\r' ? '\n' : text[i];
    text[size++] = letter;
    if (letter == '\n') {
      ++line;
      line_start = size;
    } else if (size - line_start > kMaxLineBytes) {
      throw InputError("{}: line {} is over the limit of 1 MiB. Is this a CSV file?", name, line);
    }
  }
  text.resize(size);
}

void check_not_binary(const std::string& name, std::string_view start) {
  const auto controls = std::ranges::count_if(
      start, [](unsigned char byte) { return byte < ' ' && (byte < '\t' || byte > '\r'); });
  if (controls > 8 && controls > std::ssize(start) / 16) {
    throw InputError("{} is not a text file. --data takes a CSV file or a folder of IDX files", name);
  }
}

std::string decompress_text(const std::string& name, std::string_view bytes) {
  Gunzip input(bytes, name);
  // Check the start first, so that a large file of another format is rejected without decompressing it all.
  std::string text = input.read(kSampleBytes);
  for (const auto& [magic, advice] : kOtherFormats) {
    if (text.starts_with(magic)) throw InputError("{} is {}", name, advice);
  }
  if (detect_encoding(text).empty()) check_not_binary(name, text);
  text += input.read(kMaxFileBytes - text.size());
  if (!input.read(1).empty()) {
    throw InputError("{} unpacks to over the limit of {} MiB. Use a sample of it", name,
                     kMaxFileBytes >> 20U);
  }
  return text;
}

}  // namespace

std::string decode_text(const std::string& name, std::string bytes, const std::string& encoding,
                        std::vector<std::string>& notes) {
  bytes = decompress_text(name, bytes);
  std::string chosen = encoding.empty() ? std::string(detect_encoding(bytes)) : encoding;
  if (chosen.empty() && !sweep::is_valid_utf8(bytes)) {
    chosen = "Windows-1252";
    notes.emplace_back("not UTF-8, so read as Windows-1252; pass --encoding if that is wrong");
  }
  std::string text = chosen.empty() ? std::move(bytes) : to_utf8(name, bytes, chosen);
  while (text.starts_with(kUtf8Bom)) text.erase(0, kUtf8Bom.size());
  normalise_line_ends(name, text);
  return text;
}

}  // namespace worker
