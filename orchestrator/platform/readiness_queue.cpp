#include "orchestrator/platform/readiness_queue.h"

#include <sys/epoll.h>

#include <array>

#include "orchestrator/base/error.h"

namespace sweep {

ReadinessQueue::ReadinessQueue() : epoll_(::epoll_create1(EPOLL_CLOEXEC)) {
  if (!epoll_) throw_system_error("cannot watch a trial's output");
}

void ReadinessQueue::add(int pipe, std::size_t id) {
  epoll_event event{EPOLLIN | EPOLLET, {.u64 = id}};
  if (::epoll_ctl(fd(), EPOLL_CTL_ADD, pipe, &event) != 0)
    throw_system_error("cannot watch a trial's output");
}

std::vector<std::size_t> ReadinessQueue::take() const {
  std::array<epoll_event, 4> events{};
  const int count = ::epoll_wait(fd(), events.data(), events.size(), 0);
  std::vector<std::size_t> ids(static_cast<std::size_t>(std::max(count, 0)));
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = events[i].data.u64;
  return ids;
}

void ReadinessQueue::requeue(int pipe, std::size_t id) const {
  epoll_event event{EPOLLIN | EPOLLET, {.u64 = id}};
  ::epoll_ctl(fd(), EPOLL_CTL_MOD, pipe, &event);
}

}  // namespace sweep
