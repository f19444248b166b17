#include "orchestrator/ingest/capture_log.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <utility>

#include "orchestrator/base/error.h"
#include "orchestrator/base/units.h"

namespace sweep {
namespace {

constexpr std::string_view kFullNotice = "log_limit reached\n";

fs::path capture_log_path(const fs::path& log) {
  return log.parent_path() / fmt::format(".{}.captured", log.stem().string());
}

}  // namespace

void CaptureLogWriter::append(std::int64_t offset, std::string_view record) {
  if (room_ < 0) return;
  if (!file_) file_ = open_file(capture_log_path(log_), O_WRONLY | O_CREAT | O_TRUNC);
  const std::string line = fmt::format("{} {}\n", offset, record);
  room_ -= std::ssize(line);
  if (!try_write(file_.get(), room_ < 0 ? kFullNotice : line))
    throw_system_error("cannot write " + capture_log_path(log_).string());
}

CaptureLogReader::CaptureLogReader(const fs::path& log) {
  if (has_captured_records(log)) file_.open(capture_log_path(log));
  take();
}

std::string CaptureLogReader::take() {
  std::string taken = std::exchange(next_, {});
  // A last line with no line feed was cut short.
  if (!(file_ >> next_offset_) || !std::getline(file_, next_) || file_.eof()) next_offset_ = INT64_MAX;
  return taken;
}

bool has_captured_records(const fs::path& log) {
  std::error_code ignored;
  return fs::is_regular_file(capture_log_path(log), ignored);
}

bool has_lost_captured_records(const fs::path& log) {
  if (!has_captured_records(log)) return false;
  std::error_code ignored;
  const auto size = static_cast<std::int64_t>(fs::file_size(capture_log_path(log), ignored));
  return read_at(try_open(capture_log_path(log), O_RDONLY), size - std::ssize(kFullNotice),
                 kFullNotice.size()) == kFullNotice;
}

}  // namespace sweep
