#include "orchestrator/config/source_file.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/base/utf8.h"
#include "orchestrator/config/diagnostics.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxFileBytes = 1 << 20;
constexpr std::string_view kByteOrderMark = "\uFEFF";
constexpr std::string_view kNoBreakSpace = "\u00A0";

std::optional<std::string> to_utf8(std::string bytes, const char* encoding) {
  iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  std::string text(bytes.size() * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  text.resize(text.size() - out_left);
  return in_left == 0 ? std::optional(text) : std::nullopt;
}

std::optional<std::string> decode(const std::string& bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return to_utf8(bytes, "UTF-16");
  if (!is_valid_utf8(bytes)) return to_utf8(bytes, "WINDOWS-1252");
  return bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::string with_line_feeds(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\r\n")) continue;
    out += text[i] == '\r' ? '\n' : text[i];
  }
  return out;
}

// YAML would read these characters as part of a key, or stop at them, and the user could not see why.
void reject_invisible_characters(std::string_view text, const Diagnostics& diagnostics) {
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const auto at = [&](std::size_t index) { return Location{number, static_cast<int>(index) + 1}; };
    const auto* control = std::ranges::find_if(line, [](unsigned char c) { return c < 0x20 && c != '\t'; });
    if (control != line.end()) {
      diagnostics.fail(at(static_cast<std::size_t>(control - line.begin())),
                       "a control character: a sweep file is plain YAML text");
    }
    const std::string_view content = trim(line);
    if (content.empty() || content.starts_with('#')) continue;
    if (line.starts_with('\t'))
      diagnostics.fail(at(0), "YAML does not allow tabs for indentation; use spaces");
    const std::size_t after_colon = std::min(content.find(':'), content.size() - 1) + 1;
    if (content.starts_with(kNoBreakSpace) || content.substr(after_colon).starts_with(kNoBreakSpace)) {
      diagnostics.fail(at(line.find(kNoBreakSpace)),
                       "a no-break space, as pasted from a web page; replace it with a plain space");
    }
  }
}

}  // namespace

std::string read_source_file(const fs::path& path) {
  const auto bytes = try_read_file(path, kMaxFileBytes + 1);
  if (!bytes) {
    throw UsageError(fmt::format("cannot read {}: {}. `sweep init` writes a sweep file", path.string(),
                                 system_message(errno)));
  }
  const Diagnostics diagnostics(path.string());
  if (bytes->size() > kMaxFileBytes) {
    diagnostics.fail({}, fmt::format("the file is larger than the limit of {}; is it a sweep file?",
                                     format_size(kMaxFileBytes)));
  }
  const auto decoded = decode(*bytes);
  if (!decoded) diagnostics.fail({}, "the file is not text; save the sweep file as UTF-8");
  std::string text = with_line_feeds(*decoded);
  reject_invisible_characters(text, diagnostics);
  return text;
}

}  // namespace sweep
