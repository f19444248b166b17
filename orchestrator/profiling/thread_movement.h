#pragma once

#include "orchestrator/profiling/thread_stack.h"

namespace sweep {

// Tells a thread that trains from one that only looks on, as a monitor or a launcher does. Such a thread
// stays on one line, outside any package, for as long as an epoch takes. So that line would seem to be the
// one that grew.
class ThreadMovement {
 public:
  void note(const ThreadStack& thread);

  // Both are false until there are enough samples. Once a thread has moved, it is never idle again.
  bool has_moved() const { return has_moved_; }
  bool is_idle() const;

 private:
  std::map<Stack, int> samples_outside_packages_;
  int most_samples_ = 0;  // of one of those stacks
  int samples_ = 0;
  bool has_moved_ = false;
};

// Whether the thread is in a `time.sleep` of its outermost function, as a heartbeat or a polling loop is.
bool is_polling(const ThreadStack& thread);

}  // namespace sweep
