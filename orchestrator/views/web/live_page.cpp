#include "orchestrator/views/web/live_page.h"

#include <fmt/format.h>

#include "orchestrator/base/text.h"
#include "orchestrator/store/trial_list.h"
#include "orchestrator/views/web/page.h"

namespace sweep {

HttpReply LivePage::answer(const HttpRequest& request) {
  if (request.path != "/" && request.path != "/data") return {.status = 404, .body = "The page is at /.\n"};
  try {
    refresh();
  } catch (const std::exception& error) {
    return {.status = 503, .body = fmt::format("{}\n", error.what())};
  }
  if (request.path == "/") return {.type = "text/html", .body = assemble_page(title_, data_, version_)};
  const std::string tag = fmt::format("\"{}\"", version_);
  if (request.known_version == tag) return {.status = 304, .version = tag};
  return {.body = data_, .version = tag};
}

void LivePage::refresh() {
  // Watching must not slow the trials that are watched.
  constexpr double kRestPerWork = 20;
  read_([&](const SweepReader& reader) {
    const std::string version = fmt::format("{:x}", stable_hash(fingerprint(reader)));
    const Seconds began = monotonic_seconds();
    if (version == version_ || (reader.sweep().activity == Activity::kRunning && began < rest_until_)) return;
    data_ = pack_data(page_data(reader, options_));
    title_ = reader.sweep().name;
    version_ = version;
    rest_until_ = monotonic_seconds() + kRestPerWork * (monotonic_seconds() - began);
  });
}

}  // namespace sweep
