#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "orchestrator/base/threads.h"
#include "orchestrator/base/units.h"

namespace sweep {

// Asio's io_context behind a header that is cheap to include. Only `post` may be called from another thread.
class EventLoop {
 public:
  using Callback = std::function<void()>;

  // Destroying a handle cancels its timer or watch. That is safe even inside its own callback.
  using Handle = std::shared_ptr<void>;

  EventLoop();
  ~EventLoop();

  // Runs callbacks until `quit`. An exception from a callback is thrown from here.
  void run();
  void quit();

  void post(Callback callback);
  [[nodiscard]] Handle after(Seconds delay, Callback callback);

  // Calls back for as long as `fd` is readable or at its end. The caller keeps `fd` open meanwhile.
  [[nodiscard]] Handle when_readable(int fd, Callback callback);

  [[nodiscard]] Handle on_signals(const std::vector<int>& signals, std::function<void(int)> callback);

 private:
  struct Context;
  std::unique_ptr<Context> context_;
};

}  // namespace sweep
