#include "orchestrator/ingest/log_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"

namespace sweep {
namespace {

constexpr std::string_view kNoticeStart = "\n[sweep: the log reached log_limit; bytes dropped here: ";
constexpr int kCountWidth = 16;
constexpr std::int64_t kChunk = 256 << 10;

// Always the same length, so that it can be rewritten in place.
std::string notice(std::int64_t dropped) {
  return fmt::format("{}{:>{}}]\n", kNoticeStart, dropped, kCountWidth);
}

constexpr std::int64_t kNoticeSize = std::ssize(kNoticeStart) + kCountWidth + 2;

// This much of the beginning is kept, and at least as much of the end.
std::int64_t kept_size(std::int64_t limit) {
  return limit / 4;
}

}  // namespace

LogWriter::LogWriter(fs::path path, std::int64_t limit)
    : path_(std::move(path)), file_(open_file(path_, O_RDWR | O_CREAT | O_TRUNC)), limit_(limit) {}

void LogWriter::append(std::string_view bytes, Stream stream) {
  streams_.note(size_, stream);
  total_ += std::ssize(bytes);
  while (!bytes.empty()) {
    if (size_ == limit_) drop_middle();
    const std::string_view part = bytes.substr(0, static_cast<std::size_t>(limit_ - size_));
    write(part);
    bytes.remove_prefix(part.size());
  }
}

// In place: renaming a new file over the log would make ext4 flush it to the disk each time.
void LogWriter::drop_middle() {
  const std::int64_t kept = kept_size(limit_);
  dropped_ += limit_ - 2 * kept - (dropped_ > 0 ? kNoticeSize : 0);
  size_ = ::lseek(file_.get(), kept, SEEK_SET);
  write(notice(dropped_));
  for (std::int64_t from = limit_ - kept; from < limit_; from += kChunk) write(read_at(file_, from, kChunk));
  if (::ftruncate(file_.get(), size_) != 0) throw_system_error("cannot shorten " + path_.string());
  streams_.replace_range(kept, limit_ - kept, kNoticeSize);
}

void LogWriter::write(std::string_view bytes) {
  if (!try_write(file_.get(), bytes)) throw_system_error("cannot write " + path_.string());
  size_ += std::ssize(bytes);
}

std::int64_t LogFollower::dropped_now() const {
  const std::string text = read_at(file_, kept_size(limit_), kNoticeSize);
  if (!text.starts_with(kNoticeStart)) return 0;
  return parse_integer(trim(std::string_view(text).substr(kNoticeStart.size(), kCountWidth))).value_or(0);
}

std::string LogFollower::read() {
  const std::int64_t kept = kept_size(limit_);
  std::string part;
  if (position_ < kept) {
    part = read_at(file_, position_, static_cast<std::size_t>(std::min(kChunk, kept - position_)));
  } else {
    const std::int64_t dropped = dropped_now();
    if (position_ < kept + dropped) return notice(kept + dropped - std::exchange(position_, kept + dropped));
    part = read_at(file_, dropped == 0 ? position_ : position_ - dropped + kNoticeSize, kChunk);
    if (dropped_now() != dropped) return read();
  }
  position_ += std::ssize(part);
  return part;
}

}  // namespace sweep
