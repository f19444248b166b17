#include "orchestrator/ingest/capture_splitter.h"

#include <utility>

namespace sweep {

void CaptureSplitter::feed(std::string_view bytes, const Handler& handle) {
  std::string joined;
  if (!held_.empty()) bytes = joined = std::exchange(held_, {}).append(bytes);
  const auto pass_text = [&](std::size_t size) {
    if (size > 0) handle(bytes.substr(0, size), false);
    bytes.remove_prefix(size);
  };
  for (std::size_t start = 0; (start = bytes.find(kCaptureTag.front(), start)) != std::string_view::npos;) {
    const std::string_view rest = bytes.substr(start, kMaxRecordBytes);
    const bool has_tag = kCaptureTag.starts_with(rest.substr(0, kCaptureTag.size()));
    const std::size_t end = has_tag ? rest.find('\n') : std::string_view::npos;
    if (!has_tag || (end == std::string_view::npos && rest.size() == kMaxRecordBytes)) {
      ++start;
      continue;
    }
    pass_text(std::exchange(start, 0));
    if (end == std::string_view::npos) {
      held_ = rest;
      return;
    }
    handle(rest.substr(kCaptureTag.size(), end - kCaptureTag.size()), true);
    bytes.remove_prefix(end + 1);
  }
  pass_text(bytes.size());
}

void CaptureSplitter::finish(const Handler& handle) {
  if (!held_.empty()) handle(std::exchange(held_, {}), false);
}

}  // namespace sweep
