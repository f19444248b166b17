#include "orchestrator/views/web/http_server.h"

#include <fmt/format.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <charconv>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

// Any port is accepted, since a tunnel may change it.
bool is_loopback_host(std::string_view host) {
  if (const std::size_t colon = host.find_last_not_of("0123456789");
      colon != std::string_view::npos && host[colon] == ':')
    host = host.substr(0, colon);
  return lowercase(host) == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

// One request and its reply.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(tcp::socket socket, const HttpServer::Handler& handler)
      : socket_(std::move(socket)), deadline_(socket_.get_executor()), handler_(handler) {}

  void start() {
    // Browsers also send the cookies that other programs have set for localhost.
    constexpr std::uint32_t kMaxHeaderBytes = 64 << 10;
    parser_.header_limit(kMaxHeaderBytes);
    set_timeout(std::chrono::seconds(30));
    http::async_read_header(
        socket_, buffer_, parser_, [self = shared_from_this()](ErrorCode error, std::size_t) {
          self->send(
              error ? HttpReply{.status = 400, .body = "This server could not parse that HTTP request.\n"}
                    : self->answer());
        });
  }

 private:
  void set_timeout(std::chrono::seconds time) {
    deadline_.expires_after(time);
    deadline_.async_wait([weak = weak_from_this()](ErrorCode error) {
      if (const auto self = weak.lock(); self && !error) self->socket_.close(error);
    });
  }

  HttpReply answer() const {
    const auto& request = parser_.get();
    if (request.count(http::field::host) != 1 || !is_loopback_host(std::string(request[http::field::host])))
      return {.status = 403, .body = "Ask for this page as localhost or 127.0.0.1.\n"};
    if (request.method() != http::verb::get && request.method() != http::verb::head)
      return {.status = 405, .body = "This server accepts only GET and HEAD.\n"};
    const std::string target(request.target());
    const std::size_t mark = std::min(target.find('?'), target.size());
    ErrorCode ignored;
    const tcp::endpoint peer = socket_.remote_endpoint(ignored);
    return handler_({target.substr(0, mark), target.substr(std::min(mark + 1, target.size())),
                     std::string(request[http::field::if_none_match]), peer.address().to_v4().to_uint(),
                     peer.port()});
  }

  void send(HttpReply reply) {
    response_.result(static_cast<unsigned>(reply.status));
    response_.keep_alive(false);
    response_.set(http::field::content_type, reply.type + "; charset=utf-8");
    response_.set(http::field::allow, "GET, HEAD");
    response_.set(http::field::cache_control, "no-store");
    response_.set("X-Content-Type-Options", "nosniff");
    response_.set("Cross-Origin-Resource-Policy", "same-origin");
    response_.set("Referrer-Policy", "no-referrer");  // the address may hold a token
    if (!reply.etag.empty()) response_.set(http::field::etag, reply.etag);
    if (!reply.body.empty()) response_.content_length(reply.body.size());
    if (parser_.get().method() != http::verb::head) response_.body() = std::move(reply.body);
    set_timeout(std::chrono::minutes(5));
    http::async_write(socket_, response_, [self = shared_from_this()](ErrorCode, std::size_t) {});
  }

  tcp::socket socket_;
  asio::steady_timer deadline_;
  const HttpServer::Handler& handler_;
  boost::beast::flat_buffer buffer_;
  http::request_parser<http::empty_body> parser_;
  http::response<http::string_body> response_;
};

}  // namespace

std::optional<std::string> HttpRequest::parameter(std::string_view name) const {
  for (const std::string_view pair : split(query, '&')) {
    if (!pair.starts_with(name) || pair.substr(name.size(), 1) != "=") continue;
    std::string value;
    for (std::size_t i = name.size() + 1; i < pair.size(); ++i) {
      unsigned char byte = pair[i] == '+' ? ' ' : pair[i];
      if (byte == '%' && i + 2 < pair.size() &&
          std::from_chars(&pair[i + 1], &pair[i + 2] + 1, byte, 16).ec == std::errc())
        i += 2;
      value += static_cast<char>(byte);
    }
    return value;
  }
  return std::nullopt;
}

struct HttpServer::HttpListener {
  explicit HttpListener(Handler answer) : handler(std::move(answer)) {}

  void accept() {
    acceptor.async_accept([this](ErrorCode error, tcp::socket socket) {
      if (!error) std::make_shared<HttpConnection>(std::move(socket), handler)->start();
      // After an error, such as running out of descriptors, retrying at once would spin.
      pause.expires_after(std::chrono::milliseconds(error ? 100 : 0));
      pause.async_wait([this](ErrorCode) { accept(); });
    });
  }

  Handler handler;
  asio::io_context context{1};
  tcp::acceptor acceptor{context, tcp::v4()};
  asio::steady_timer pause{context};
  asio::signal_set signals{context, SIGINT, SIGTERM};
};

HttpServer::HttpServer(Handler handler) : listener_(std::make_unique<HttpListener>(std::move(handler))) {}

HttpServer::~HttpServer() = default;

std::optional<int> HttpServer::listen(int port) {
  tcp::acceptor& acceptor = listener_->acceptor;
  acceptor.set_option(tcp::acceptor::reuse_address(true));
  ErrorCode error;
  acceptor.bind({asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(port)}, error);
  if (error == asio::error::address_in_use) return std::nullopt;
  if (!error) acceptor.listen(tcp::acceptor::max_listen_connections, error);
  if (error)
    throw EnvironmentError(
        fmt::format("cannot listen on port {}: {}; choose another with --port", port, error.message()));
  return acceptor.local_endpoint().port();
}

int HttpServer::run() {
  int received = 0;
  listener_->signals.async_wait([&](ErrorCode, int signal) {
    received = signal;
    listener_->context.stop();
  });
  listener_->accept();
  listener_->context.run();
  return received;
}

}  // namespace sweep
