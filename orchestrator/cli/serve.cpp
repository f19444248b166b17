#include <fmt/format.h>

#include "orchestrator/base/environment.h"
#include "orchestrator/base/error.h"
#include "orchestrator/cli/page_options.h"
#include "orchestrator/cli/read_sweep.h"
#include "orchestrator/views/web/live_page.h"

namespace sweep {
namespace {

class ServeCommand : public Command {
 public:
  Syntax syntax() override {
    return {"serve", "Show the same page live, on this machine only",
            page_options({"--port", "N", "The port (7933, or else a free one); 0 for any", &port_}, options_),
            "  sweep serve\n"
            "  sweep serve --port 8000 --sweep units-dropout"};
  }

  int run(const CommonOptions& given) override {
    constexpr int kUsualPort = 7933;
    if (port_ > UINT16_MAX) throw UsageError(fmt::format("--port goes up to 65535, not to {}", *port_));
    CommonOptions common = given;
    // Another may become the latest while we serve.
    read_sweep(given, [&](const SweepReader& reader) { common.sweep = reader.sweep().name; });

    LivePage page([&](const LivePage::ReadCallback& read) { read_sweep(common, read); }, options_);
    HttpServer server([&](const HttpRequest& request) { return page.handle(request); });
    std::optional<int> port = server.listen(static_cast<int>(port_.value_or(kUsualPort)));
    if (!port && !port_) port = server.listen(0);
    if (!port)
      throw EnvironmentError(
          fmt::format("port {} is in use; choose another with --port, or 0 for any", port_.value_or(0)));

    say(fmt::format("Serving {} until Ctrl-C.", *common.sweep));
    if (environment_variable("SSH_CONNECTION"))
      say(fmt::format("From your own computer, first run: ssh -N -L {0}:127.0.0.1:{0} {1}", *port,
                      host_name()));
    fmt::print("http://127.0.0.1:{}/\n", *port);
    std::fflush(stdout);
    return kSignalBase + server.run();
  }

 private:
  std::optional<std::int64_t> port_;
  PageOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_serve_command() {
  return std::make_unique<ServeCommand>();
}

}  // namespace sweep
