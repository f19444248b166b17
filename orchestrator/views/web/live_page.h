#pragma once

#include "orchestrator/views/web/http_server.h"
#include "orchestrator/views/web/page_data.h"

namespace sweep {

// The handler of `sweep serve`. It serves the page at / and its data at /data, and never maps a request to a
// file. If the sweep cannot be read, it answers 503.
class LivePage {
 public:
  using ReadCallback = std::function<void(const SweepReader&)>;

  // `read` opens the sweep and passes it to its argument. It is called for each request, so that no database
  // connection is held between requests.
  LivePage(std::function<void(const ReadCallback&)> read, PageOptions options)
      : read_(std::move(read)), options_(options) {}

  HttpReply handle(const HttpRequest& request);

 private:
  void refresh();

  std::function<void(const ReadCallback&)> read_;
  PageOptions options_;
  std::string title_;
  std::string version_;
  std::string data_;
  Seconds next_refresh_at_ = 0;
};

}  // namespace sweep
