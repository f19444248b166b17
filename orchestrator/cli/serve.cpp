#include <fmt/format.h>

#include "orchestrator/app/page_access.h"
#include "orchestrator/app/this_host.h"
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
    std::vector<Option> options =
        page_options({"--port", "N", "The port (7933, or else a free one); 0 for any", &port_}, options_);
    options.push_back(
        {"--share", "", "Let in this machine's other users, if they have the printed token", &is_shared_});
    return {"serve", "Show the same page live, for every sweep, to you on this machine", options,
            "  sweep serve\n"
            "  sweep serve --port 8000 --sweep units-dropout"};
  }

  int run(const CommonOptions& common) override {
    constexpr int kUsualPort = 7933;
    if (port_ > UINT16_MAX) throw UsageError(fmt::format("--port goes up to 65535, not to {}", *port_));
    std::string first_sweep;  // another may become the latest while we serve
    read_sweep(common, [&](const SweepReader& reader) { first_sweep = reader.sweep().name; });
    const auto read_database = [&](const LivePage::ReadCallback& read) {
      Database database = open_database(common.database(), Database::Access::kRead);
      database.snapshot([&] { read(database); });
    };
    LivePage page(read_database, first_sweep, options_);
    std::optional<PageAccess> access;
    HttpServer server([&](const HttpRequest& request) {
      if (access->allows(request)) return page.handle(request);
      return HttpReply{.status = 403,
                       .body =
                           "This page belongs to another user, or its token is missing or old. "
                           "`sweep serve --share` prints an address with a token.\n"};
    });
    std::optional<int> port = server.listen(static_cast<int>(port_.value_or(kUsualPort)));
    if (!port && !port_) port = server.listen(0);
    if (!port)
      throw EnvironmentError(
          fmt::format("port {} is in use; choose another with --port, or 0 for any", port_.value_or(0)));

    const std::string& token = access.emplace(*port, is_shared_).token();
    say(fmt::format("Serving the sweeps of {} until Ctrl-C.", common.database().string()));
    if (!token.empty()) {
      say(fmt::format(
          "{}Anyone on this machine who has this address can read all their results{}.",
          is_shared_ ? "" : "This system cannot tell who is calling, so the address has a token. ",
          options_.without_logs ? " and commands" : ", commands and logs"));
    }
    if (environment_variable("SSH_CONNECTION"))
      say(fmt::format("From your own computer, first run: ssh -N -L {0}:127.0.0.1:{0} {1}", *port,
                      host_name()));
    fmt::print("http://127.0.0.1:{}/{}\n", *port, token.empty() ? "" : "?token=" + token);
    std::fflush(stdout);
    return kSignalBase + server.run();
  }

 private:
  std::optional<std::int64_t> port_;
  bool is_shared_ = false;
  PageOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_serve_command() {
  return std::make_unique<ServeCommand>();
}

}  // namespace sweep
