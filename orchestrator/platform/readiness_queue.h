#pragma once

#include <cstddef>
#include <vector>

#include "orchestrator/base/file.h"

namespace sweep {

// Tells which of some pipes have new data, in the order in which they got it. `poll` does not keep that
// order.
class ReadinessQueue {
 public:
  // Both throw EnvironmentError. Closing a pipe removes it.
  ReadinessQueue();
  void add(int pipe, std::size_t id);

  // Readable when `take` has something to return.
  int fd() const { return epoll_.get(); }

  // The ids of the pipes that were written to since the last call. It does not block.
  std::vector<std::size_t> take() const;
  // Queues the pipe again if data is left in it.
  void requeue(int pipe, std::size_t id) const;

 private:
  Descriptor epoll_;
};

}  // namespace sweep
