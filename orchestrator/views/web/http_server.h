#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace sweep {

struct HttpRequest {
  std::string path;           // without the query
  std::string known_version;  // of what the client has
};

struct HttpReply {
  int status = 200;
  std::string type = "text/plain";
  std::string body;
  std::string version;
};

// Answers GET and HEAD on 127.0.0.1, from one thread. It refuses a request addressed to any other name,
// which is how a web site would reach it through the reader's browser.
class HttpServer {
 public:
  using Handler = std::function<HttpReply(const HttpRequest&)>;

  explicit HttpServer(Handler handler);
  ~HttpServer();

  // Returns the port, which the system chooses for 0; nothing when it is taken. Throws EnvironmentError.
  std::optional<int> listen(int port);
  // Until SIGINT or SIGTERM, which it returns.
  int run();

 private:
  struct Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace sweep
