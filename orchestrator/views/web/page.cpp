#include "orchestrator/views/web/page.h"

#define ZLIB_CONST
#include <zlib.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <future>
#include <map>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/model/value.h"

namespace sweep {
namespace {

const std::map<std::string_view, std::string_view> kPageFiles = {
#include "page_files.inc"
};

constexpr std::string_view kD3 =
#include "d3.inc"
    ;

std::string base64(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder =
      iterators::base64_from_binary<iterators::transform_width<std::string_view::const_iterator, 6, 8>>;
  std::string text(Encoder{bytes.begin()}, Encoder{bytes.end()});
  text.append((3 - bytes.size() % 3) % 3, '=');
  return text;
}

// With no header or checksum. After Z_SYNC_FLUSH, another such stream may follow.
std::string deflated(std::string_view bytes, int flush) {
  constexpr std::size_t kRoomForFlush = 16;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, bytes.size()) + kRoomForFlush, '\0');
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, flush);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// Lets the modules import each other by their file names, with no file to fetch.
std::string import_map() {
  Fields imports;
  for (const auto& [name, text] : kPageFiles) {
    if (name.ends_with(".js"))
      imports.push_back({std::string(name), "data:text/javascript;base64," + base64(text)});
  }
  return Value(Fields{{"imports", std::move(imports)}}).json();
}

}  // namespace

std::string pack_data(std::string_view json) {
  constexpr std::size_t kMaxJsonBytes = 500'000'000;  // about the longest string that browsers hold
  if (json.size() > kMaxJsonBytes)
    throw UsageError("this sweep is too large for a page; use `sweep query` or `sweep export`");
  // Two halves at once, since this is a third of a large report's time.
  auto first_half = std::async(std::launch::async, deflated, json.substr(0, json.size() / 2), Z_SYNC_FLUSH);
  const std::string second_half = deflated(json.substr(json.size() / 2), Z_FINISH);
  return base64(first_half.get() + second_half);
}

std::string assemble_page(std::string_view title, std::string_view packed_data, std::string_view version) {
  const std::string safe_title = markup_text(title);
  const std::string imports = import_map();
  const std::map<std::string_view, std::string_view> parts = {
      {"title", safe_title}, {"style", kPageFiles.at("style.css")},
      {"d3", kD3},           {"imports", imports},
      {"data", packed_data}, {"version", version}};
  std::string page;
  std::string_view rest = kPageFiles.at("page.html");
  for (std::size_t open = 0; (open = rest.find("{{")) != std::string_view::npos;) {
    const std::size_t close = rest.find("}}", open);
    page.append(rest.substr(0, open)).append(parts.at(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 2);
  }
  return page.append(rest);
}

}  // namespace sweep
