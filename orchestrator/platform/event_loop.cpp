#include "orchestrator/platform/event_loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

namespace sweep {
namespace {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

// Each watch below is owned by its handle alone: Asio's handlers hold weak pointers, and copy the
// callback before calling it, since it may drop the handle.

struct TimerWatch {
  asio::steady_timer timer;
  EventLoop::Callback callback;
};

struct ReadWatch {
  ReadWatch(asio::io_context& io, int fd, EventLoop::Callback on_readable)
      : stream(io, fd), callback(std::move(on_readable)) {}
  ~ReadWatch() { stream.release(); }

  asio::posix::stream_descriptor stream;
  EventLoop::Callback callback;
};

struct SignalWatch {
  SignalWatch(asio::io_context& io, std::function<void(int)> on_signal)
      : signals(io), callback(std::move(on_signal)) {}

  asio::signal_set signals;
  std::function<void(int)> callback;
};

template <typename Watch, typename... Arguments>
bool call_back(const std::weak_ptr<Watch>& watch, const ErrorCode& error, Arguments... arguments) {
  if (error || watch.expired()) return false;
  const auto callback = watch.lock()->callback;
  callback(arguments...);
  return !watch.expired();
}

void await_data(const std::weak_ptr<ReadWatch>& watch) {
  watch.lock()->stream.async_wait(asio::posix::stream_descriptor::wait_read, [watch](const ErrorCode& error) {
    if (call_back(watch, error)) await_data(watch);
  });
}

void await_signal(const std::weak_ptr<SignalWatch>& watch) {
  watch.lock()->signals.async_wait([watch](const ErrorCode& error, int signal) {
    if (call_back(watch, error, signal)) await_signal(watch);
  });
}

}  // namespace

struct EventLoop::Context {
  asio::io_context io{1};
};

EventLoop::EventLoop() : context_(std::make_unique<Context>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  const auto keep_running = asio::make_work_guard(context_->io);
  context_->io.restart();
  context_->io.run();
}

void EventLoop::quit() {
  context_->io.stop();
}

void EventLoop::post(Callback callback) {
  asio::post(context_->io, std::move(callback));
}

EventLoop::Handle EventLoop::after(Seconds delay, Callback callback) {
  const auto duration =
      std::chrono::ceil<asio::steady_timer::duration>(std::chrono::duration<Seconds>(delay));
  auto watch = std::make_shared<TimerWatch>(
      TimerWatch{asio::steady_timer(context_->io, duration), std::move(callback)});
  watch->timer.async_wait([weak = std::weak_ptr(watch)](const ErrorCode& error) { call_back(weak, error); });
  return watch;
}

EventLoop::Handle EventLoop::when_readable(int fd, Callback callback) {
  auto watch = std::make_shared<ReadWatch>(context_->io, fd, std::move(callback));
  await_data(watch);
  return watch;
}

EventLoop::Handle EventLoop::on_signals(const std::vector<int>& signals, std::function<void(int)> callback) {
  auto watch = std::make_shared<SignalWatch>(context_->io, std::move(callback));
  for (const int signal : signals) watch->signals.add(signal);
  await_signal(watch);
  return watch;
}

}  // namespace sweep
