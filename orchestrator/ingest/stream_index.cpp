#include "orchestrator/ingest/stream_index.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>
#include <iterator>

#include "orchestrator/base/error.h"

namespace sweep {
namespace {

// Each of its lines is an offset, and the stream's descriptor number: 1 or 2.
fs::path stream_index_path(const fs::path& log) {
  return log.parent_path() / fmt::format(".{}.streams", log.stem().string());
}

}  // namespace

std::vector<StreamSwitch> read_stream_index(const fs::path& log) {
  std::vector<StreamSwitch> switches;
  std::error_code ignored;
  if (!fs::is_regular_file(stream_index_path(log), ignored)) return switches;
  std::ifstream file(stream_index_path(log));
  std::int64_t offset = 0;
  for (int number = 0; file >> offset >> number;)
    switches.push_back({offset, number == 2 ? Stream::kErrors : Stream::kOutput});
  return switches;
}

void StreamIndexWriter::note(std::int64_t offset, Stream stream) {
  if (std::exchange(stream_, stream) == stream) return;
  file_ ? append({{offset, stream}}) : rewrite({{offset, stream}});
}

void StreamIndexWriter::replace_range(std::int64_t begin, std::int64_t end, std::int64_t new_size) {
  if (!file_) return;
  std::vector<StreamSwitch> kept;
  for (StreamSwitch each : read_stream_index(log_)) {
    if (each.offset >= begin) each.offset = begin + new_size + std::max<std::int64_t>(0, each.offset - end);
    if (!kept.empty() && kept.back().offset == each.offset) kept.pop_back();
    kept.push_back(each);
  }
  rewrite(kept);
}

void StreamIndexWriter::rewrite(const std::vector<StreamSwitch>& switches) {
  file_ = open_file(stream_index_path(log_), O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK);
  append(switches);
}

void StreamIndexWriter::append(const std::vector<StreamSwitch>& switches) {
  std::string text;
  for (const auto& [offset, stream] : switches)
    fmt::format_to(std::back_inserter(text), "{} {}\n", offset, index_of(stream) + 1);
  if (!try_write(file_.get(), text)) throw_system_error("cannot write " + stream_index_path(log_).string());
}

}  // namespace sweep
