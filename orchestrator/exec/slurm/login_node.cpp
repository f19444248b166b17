#include "orchestrator/exec/slurm/login_node.h"

#include <fmt/format.h>

#include "orchestrator/base/error.h"
#include "orchestrator/config/program.h"

namespace sweep::slurm {
namespace {

std::optional<fs::path> find_command(const std::string& name) {
  std::error_code ignored;
  return find_executable(name, environment_variable("PATH").value_or("/usr/bin:/bin"),
                         fs::current_path(ignored));
}

class RealLoginNode : public LoginNode {
 public:
  explicit RealLoginNode(EventLoop& loop) : loop_(loop) {}

  Seconds now() const override { return monotonic_seconds(); }

  EventLoop::Handle after(Seconds delay, std::function<void()> callback) override {
    return loop_.after(delay, std::move(callback));
  }

  EventLoop::Handle run(const CommandLine& call,
                        std::function<void(const CommandResult&)> callback) override {
    return start_command(loop_,
                         {.executable = find_command(call.words.front()).value_or(call.words.front()),
                          .arguments = call.words,
                          .cwd = ".",
                          .hidden_variables = call.hidden_variables},
                         call.timeout, std::move(callback));
  }

 private:
  EventLoop& loop_;
};

}  // namespace

std::unique_ptr<LoginNode> this_login_node(EventLoop& loop) {
  return std::make_unique<RealLoginNode>(loop);
}

void require_command(const std::string& name) {
  if (find_command(name)) return;
  throw EnvironmentError(fmt::format(
      "'executor: slurm' needs {}, which is not on PATH. Run this on a login node, perhaps after `module "
      "load slurm`; or add --set executor=local",
      name));
}

}  // namespace sweep::slurm
