#include "orchestrator/views/web/live_page.h"

#include <fmt/format.h>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"
#include "orchestrator/store/trial_list.h"
#include "orchestrator/views/web/page.h"
#include "orchestrator/views/web/trial_data.h"

namespace sweep {
namespace {

HttpReply json_reply(const Value& value) {
  return {.type = "application/json", .body = value.json()};
}

Value describe_sweeps(Database& database) {
  std::vector<Value> sweeps;
  for (const StoredSweep& sweep : list_sweeps(database))
    sweeps.emplace_back(Fields{{"name", sweep.name}, {"running", sweep.activity == Activity::kRunning}});
  return Fields{{"sweeps", std::move(sweeps)}, {"now", utc_timestamp()}};
}

}  // namespace

HttpReply LivePage::handle(const HttpRequest& request) {
  if (request.path != "/" && request.path != "/data" && request.path != "/log" && request.path != "/sweeps")
    return {.status = 404, .body = "The page is at /.\n"};
  try {
    HttpReply reply;
    read_([&](Database& database) { reply = answer(request, database); });
    return reply;
  } catch (const std::exception& error) {
    return {.status = 503, .body = fmt::format("{}\n", describe_error(error))};
  }
}

HttpReply LivePage::answer(const HttpRequest& request, Database& database) {
  if (request.path == "/sweeps") return json_reply(describe_sweeps(database));
  const auto name = request.parameter("sweep");
  if (!name && !find_sweep(database, default_sweep_))
    default_sweep_ = choose_sweep(database, std::nullopt).name;
  const SweepReader reader(database, choose_sweep(database, name.value_or(default_sweep_)));
  if (request.path == "/log") {
    constexpr LogExtent kExtent = {64 << 10, 300};
    const std::int64_t trial = parse_integer(request.parameter("trial").value_or("")).value_or(-1);
    const std::size_t attempts = reader.attempts(trial).size();
    return json_reply(options_.without_logs ? Value() : read_log_tail(reader, trial, attempts, kExtent));
  }
  const PackedSweep& packed = refresh(reader);
  if (request.path == "/")
    return {.type = "text/html", .body = assemble_page(reader.sweep().name, packed.data, packed.version)};
  const std::string tag = fmt::format("\"{}\"", packed.version);
  if (request.if_none_match == tag) return {.status = 304, .etag = tag};
  return {.body = packed.data, .etag = tag};
}

const LivePage::PackedSweep& LivePage::refresh(const SweepReader& reader) {
  // Serving must not slow the trials. While they run, wait this many times as long as a refresh took.
  constexpr double kCooldownFactor = 20;
  constexpr Seconds kCacheLifetime = 60;
  const Seconds began = monotonic_seconds();
  PackedSweep& packed = cache_[reader.sweep().id];
  packed.asked_at = began;
  std::erase_if(cache_, [&](const auto& entry) { return entry.second.asked_at < began - kCacheLifetime; });
  const std::string version = fmt::format("{:x}", stable_hash(fingerprint(reader)));
  const bool is_busy = reader.sweep().activity == Activity::kRunning && !is_suspended(reader);
  if (version == packed.version || (is_busy && began < packed.next_refresh_at)) return packed;
  packed.data = pack_data(page_data(reader, options_));
  packed.version = version;
  packed.next_refresh_at = monotonic_seconds() + kCooldownFactor * (monotonic_seconds() - began);
  return packed;
}

}  // namespace sweep
