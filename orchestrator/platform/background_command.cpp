#include "orchestrator/platform/background_command.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "orchestrator/base/error.h"
#include "orchestrator/base/file.h"

namespace sweep {
namespace {

class BackgroundCommand {
 public:
  BackgroundCommand(EventLoop& loop, SpawnRequest request, std::optional<Seconds> timeout,
                    std::function<void(const CommandResult&)> on_end)
      : on_end_(std::move(on_end)) {
    try {
      start(std::move(request));
      watch_ = loop.when_readable(output_.get(), [this] { read(); });
    } catch (const EnvironmentError& error) {
      result_ = {127, error.what()};
      timeout = 0;
    }
    if (timeout) timer_ = loop.after(*timeout, [this] { finish(true); });
  }

  BackgroundCommand(const BackgroundCommand&) = delete;
  ~BackgroundCommand() { reap(true); }

 private:
  void start(SpawnRequest request) {
    const Descriptor nothing = open_file("/dev/null", O_RDONLY);
    Pipe pipe = make_pipe();
    request.standard_streams = {nothing.get(), pipe.write_end.get(), pipe.write_end.get()};
    const Spawned spawned = spawn(request);
    if (spawned.error != 0) throw_system_error("cannot start " + request.executable, spawned.error);
    pid_ = spawned.pid;
    output_ = std::move(pipe.read_end);
    ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  }

  void read() {
    constexpr std::size_t kMaxOutputBytes = 64 << 20;
    std::array<char, 64 << 10> buffer;
    const ssize_t count = ::read(output_.get(), buffer.data(), buffer.size());
    if (count > 0) result_.output.append(buffer.data(), static_cast<std::size_t>(count));
    if (count == 0 || result_.output.size() > kMaxOutputBytes) finish(count != 0);
  }

  void reap(bool kills) {
    if (pid_ < 0) return;
    if (kills) ::kill(pid_, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(::waitpid(pid_, &status, 0));
    pid_ = -1;
    if (WIFEXITED(status) && !kills) result_.code = WEXITSTATUS(status);
  }

  void finish(bool kills) {
    reap(kills);
    watch_.reset();
    timer_.reset();
    // Moved out, since the callback may drop us.
    std::exchange(on_end_, {})(std::exchange(result_, {}));
  }

  std::function<void(const CommandResult&)> on_end_;
  CommandResult result_;
  pid_t pid_ = -1;
  Descriptor output_;
  EventLoop::Handle watch_;
  EventLoop::Handle timer_;
};

}  // namespace

EventLoop::Handle start_command(EventLoop& loop, SpawnRequest request, std::optional<Seconds> timeout,
                                std::function<void(const CommandResult&)> on_end) {
  return std::make_shared<BackgroundCommand>(loop, std::move(request), timeout, std::move(on_end));
}

}  // namespace sweep
