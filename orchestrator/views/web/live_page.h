#pragma once

#include <map>

#include "orchestrator/views/web/http_server.h"
#include "orchestrator/views/web/page_data.h"

namespace sweep {

// The handler of `sweep serve`. It never maps a request to a file. If a sweep cannot be read, it answers 503.
//
//   /         the page           these three take ?sweep=NAME
//   /data     its data
//   /log      the end of the log of &trial=N, as JSON
//   /sweeps   the database's sweeps and the time, as JSON
class LivePage {
 public:
  using ReadCallback = std::function<void(Database&)>;

  // `read` passes its argument the database, at one moment. It is called for each request, so that no
  // connection is held between requests.
  LivePage(std::function<void(const ReadCallback&)> read, std::string default_sweep, PageOptions options)
      : read_(std::move(read)), default_sweep_(std::move(default_sweep)), options_(options) {}

  HttpReply handle(const HttpRequest& request);

 private:
  struct PackedSweep {
    std::string version;
    std::string data;
    Seconds next_refresh_at = 0;
    Seconds asked_at = 0;
  };

  HttpReply answer(const HttpRequest& request, Database& database);
  const PackedSweep& refresh(const SweepReader& reader);

  std::function<void(const ReadCallback&)> read_;
  std::string default_sweep_;
  PageOptions options_;
  std::map<std::int64_t, PackedSweep> cache_;  // by the sweep's id
};

}  // namespace sweep
