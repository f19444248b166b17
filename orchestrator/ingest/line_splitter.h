#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace sweep {

// Splits a stream into lines at line feeds and carriage returns, in bounded memory. The lines do not depend
// on how the bytes are chunked. Empty lines are skipped.
class LineSplitter {
 public:
  static constexpr std::size_t kMaxLineBytes = 256 << 10;

  // For a line over the limit, the handler gets only the end, since a report may follow an endless progress
  // bar.
  using LineHandler = std::function<void(std::string_view line, bool is_cut)>;

  void feed(std::string_view bytes, const LineHandler& handle);
  void finish(const LineHandler& handle);

 private:
  void end_line(std::string_view last_part, const LineHandler& handle);

  std::string unfinished_;
};

}  // namespace sweep
