#include "orchestrator/ingest/line_splitter.h"

#include <algorithm>

namespace sweep {

void LineSplitter::feed(std::string_view bytes, const LineHandler& handle) {
  // Two memchr cursors are several times faster than find_first_of.
  std::size_t line_feed = bytes.find('\n');
  std::size_t carriage_return = bytes.find('\r');
  std::size_t start = 0;
  for (std::size_t end = 0; (end = std::min(line_feed, carriage_return)) != std::string_view::npos;) {
    end_line(bytes.substr(start, end - start), handle);
    start = end + 1;
    (end == line_feed ? line_feed : carriage_return) = bytes.find(bytes[end], start);
  }
  unfinished_ += bytes.substr(start);
  // Keep one byte more than the limit, so that `end_line` can tell that the line was cut.
  if (unfinished_.size() > 2 * kMaxLineBytes) unfinished_.erase(0, unfinished_.size() - kMaxLineBytes - 1);
}

void LineSplitter::finish(const LineHandler& handle) {
  end_line({}, handle);
}

void LineSplitter::end_line(std::string_view last_part, const LineHandler& handle) {
  const std::string_view line = unfinished_.empty() ? last_part : std::string_view(unfinished_ += last_part);
  const bool is_cut = line.size() > kMaxLineBytes;
  if (!line.empty()) handle(line.substr(is_cut ? line.size() - kMaxLineBytes : 0), is_cut);
  unfinished_.clear();
}

}  // namespace sweep
