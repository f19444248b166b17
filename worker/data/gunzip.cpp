#include "worker/data/gunzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "worker/base/error.h"

namespace worker {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr int kGzipWindow = MAX_WBITS + 16;
// The output grows in steps as data arrives, so a false size in a header cannot cause a huge allocation.
constexpr std::size_t kGrowthBytes = std::size_t{1} << 20U;

}  // namespace

Gunzip::Gunzip(std::string_view bytes, std::string name) : plain_(bytes), name_(std::move(name)) {
  if (!bytes.starts_with(kGzipMagic)) return;
  stream_ = std::make_unique<z_stream>();
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = static_cast<uInt>(bytes.size());
  if (inflateInit2(stream_.get(), kGzipWindow) != Z_OK) throw std::bad_alloc();
}

Gunzip::~Gunzip() {
  if (stream_) inflateEnd(stream_.get());
}

std::string Gunzip::read(std::size_t count) {
  std::string bytes;
  if (!stream_) {
    bytes = plain_.substr(0, count);
    plain_.remove_prefix(bytes.size());
    return bytes;
  }
  while (bytes.size() < count && !ended_) {
    const std::size_t filled = bytes.size();
    bytes.resize(std::min(count, filled + kGrowthBytes));
    stream_->next_out = reinterpret_cast<Bytef*>(&bytes[filled]);
    stream_->avail_out = static_cast<uInt>(bytes.size() - filled);
    const int status = inflate(stream_.get(), Z_NO_FLUSH);
    bytes.resize(bytes.size() - stream_->avail_out);
    if (status == Z_STREAM_END) {
      // A gzip file may hold several members, one after another.
      const std::string_view rest(reinterpret_cast<const char*>(stream_->next_in), stream_->avail_in);
      ended_ = !rest.starts_with(kGzipMagic) || inflateReset(stream_.get()) != Z_OK;
    } else if (status != Z_OK) {
      throw InputError("{}: the gzip data is damaged or truncated. Copy or download it again", name_);
    }
  }
  return bytes;
}

}  // namespace worker
