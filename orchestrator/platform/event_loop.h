#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "orchestrator/base/units.h"

namespace sweep {

// For a thread beside the loop's: a signal handled there would cut its writes short.
void block_signals_in_this_thread();

// Asio's io_context behind a header that is cheap to include. Only `post` may be called from another thread.
class EventLoop {
 public:
  using Callback = std::function<void()>;

  // Dropping the handle cancels what it stands for, even from inside its own callback.
  using Handle = std::shared_ptr<void>;

  EventLoop();
  ~EventLoop();

  // Runs callbacks until `quit`. What a callback throws comes out here.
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
