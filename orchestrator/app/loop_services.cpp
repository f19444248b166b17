#include "orchestrator/app/loop_services.h"

#include "orchestrator/base/threads.h"

namespace sweep {

void ThreadRunner::run_in_background(std::function<void()> job, std::function<void()> callback) {
  job_ = std::async(std::launch::async, [this, job = std::move(job), callback = std::move(callback)] {
    block_signals_in_this_thread();
    try {
      job();
      loop_.post(callback);
    } catch (...) {
      loop_.post([error = std::current_exception()] { std::rethrow_exception(error); });
    }
  });
}

}  // namespace sweep
