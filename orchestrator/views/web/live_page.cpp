#include "orchestrator/views/web/live_page.h"

#include <fmt/format.h>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/trial_list.h"
#include "orchestrator/views/web/page.h"

namespace sweep {

HttpReply LivePage::handle(const HttpRequest& request) {
  if (request.path != "/" && request.path != "/data") return {.status = 404, .body = "The page is at /.\n"};
  try {
    refresh();
  } catch (const std::exception& error) {
    return {.status = 503, .body = fmt::format("{}\n", describe_error(error))};
  }
  if (request.path == "/") return {.type = "text/html", .body = assemble_page(title_, data_, version_)};
  const std::string tag = fmt::format("\"{}\"", version_);
  if (request.if_none_match == tag) return {.status = 304, .etag = tag};
  return {.body = data_, .etag = tag};
}

void LivePage::refresh() {
  // Serving must not slow the trials. While they run, wait this many times as long as a refresh took.
  constexpr double kCooldownFactor = 20;
  read_([&](const SweepReader& reader) {
    const std::string version = fmt::format("{:x}", stable_hash(fingerprint(reader)));
    const Seconds began = monotonic_seconds();
    if (version == version_ || (reader.sweep().activity == Activity::kRunning && began < next_refresh_at_))
      return;
    data_ = pack_data(page_data(reader, options_));
    title_ = reader.sweep().name;
    version_ = version;
    next_refresh_at_ = monotonic_seconds() + kCooldownFactor * (monotonic_seconds() - began);
  });
}

}  // namespace sweep
