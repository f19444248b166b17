#pragma once

#include <pthread.h>

#include <csignal>

namespace sweep {

// Every thread but the event loop's calls this first. A signal handled on another thread would interrupt that
// thread's system calls.
inline void block_signals_in_this_thread() {
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

}  // namespace sweep
