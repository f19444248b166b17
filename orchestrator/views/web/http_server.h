#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace sweep {

struct HttpRequest {
  std::string path;  // without the query
  std::string query;
  std::string if_none_match;
  std::uint32_t peer_address = 0;  // IPv4, in the host's byte order
  std::uint16_t peer_port = 0;

  // From the query, decoded.
  std::optional<std::string> parameter(std::string_view name) const;
};

struct HttpReply {
  int status = 200;
  std::string type = "text/plain";
  std::string body;
  std::string etag;  // not sent if it is empty
};

// Answers GET and HEAD on 127.0.0.1. It refuses a request whose Host is not a loopback name, since that is
// how a web site would reach it through the user's browser (DNS rebinding).
//
// The handler is called on the thread that calls `run`, for one request at a time.
class HttpServer {
 public:
  using Handler = std::function<HttpReply(const HttpRequest&)>;

  explicit HttpServer(Handler handler);
  ~HttpServer();

  // Returns the port, or nothing if it is in use. For port 0 the system chooses one. Throws EnvironmentError
  // for any other failure.
  std::optional<int> listen(int port);
  // Serves until SIGINT or SIGTERM arrives, and returns that signal's number.
  int run();

 private:
  struct HttpListener;
  std::unique_ptr<HttpListener> listener_;
};

}  // namespace sweep
