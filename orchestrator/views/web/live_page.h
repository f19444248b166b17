#pragma once

#include "orchestrator/views/web/http_server.h"
#include "orchestrator/views/web/page_data.h"

namespace sweep {

// The page at / and its data at /data, and nothing else. No request names a file.
class LivePage {
 public:
  using Reading = std::function<void(const SweepReader&)>;

  // `read` opens the sweep anew each time, so that no connection is held between requests.
  LivePage(std::function<void(const Reading&)> read, PageOptions options)
      : read_(std::move(read)), options_(options) {}

  HttpReply answer(const HttpRequest& request);

 private:
  void refresh();

  std::function<void(const Reading&)> read_;
  PageOptions options_;
  std::string title_;
  std::string version_;
  std::string data_;
  Seconds rest_until_ = 0;
};

}  // namespace sweep
