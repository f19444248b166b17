#include "orchestrator/platform/spawn.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <boost/version.hpp>
#include <csignal>
#include <utility>

// Boost offers `use_vfork` only if this is defined, and its own test fails on every recent C library.
#define BOOST_POSIX_HAS_VFORK 1

#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
namespace bp = boost::process;
#endif

#include "orchestrator/base/file.h"
#include "orchestrator/platform/newer_kernel.h"

namespace sweep {
namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const Variables& variables,
                                          const std::vector<std::string>& hidden) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (!variables.contains(name) && std::ranges::count(hidden, name) == 0) entries.emplace_back(text);
  }
  for (const auto& [name, value] : variables) entries.emplace_back(name).append("=").append(value);
  return entries;
}

void close_other_descriptors_on_exec() {
  constexpr unsigned kCloseOnExec = 1U << 2;  // CLOSE_RANGE_CLOEXEC, from Linux 5.11
  if (::syscall(SYS_close_range, 3U, ~0U, kCloseOnExec) == 0) return;
  const auto limit = static_cast<int>(std::min(::sysconf(_SC_OPEN_MAX), 4096L));
  for (int fd = 3; fd < limit; ++fd) ::fcntl(fd, F_SETFD, FD_CLOEXEC);
}

// A Boost.Process extension that prepares the child. The stock options cannot set argv[0] or a parent-death
// signal, they ignore a failed chdir, and they can leave a zombie after a failed exec.
//
// We use vfork, because copying even a small process's page tables costs as much as a trivial trial. The
// child shares our memory until exec, so the handlers that run in it make only system calls.
struct ChildSetup : bp::extend::handler {
  const SpawnRequest& request;
  char** arguments;
  char** environment;
  int failure_pipe;
  pid_t parent = ::getpid();

  template <typename Executor>
  void on_setup(Executor& executor) const {
    executor.exe = request.executable.c_str();
    executor.cmd_line = arguments;
    executor.env = environment;
  }

  template <typename Executor>
  void on_exec_setup(Executor&) const {
    if (request.own_process_group) ::setpgid(0, 0);
    if (request.dies_with_parent) {
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (::getppid() != parent) ::_exit(1);
    }
    for (int target = 0; target < 3; ++target) {
      const int source = request.standard_streams[static_cast<std::size_t>(target)];
      if (source != target && ::dup2(source, target) < 0) fail(false);
    }
    if (::chdir(request.cwd.c_str()) != 0) fail(true);
    if (!request.passes_inherited_descriptors) close_other_descriptors_on_exec();
    for (int signal = 1; request.resets_signals && signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
    if (request.ignores_hangup) std::signal(SIGHUP, SIG_IGN);
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
  }

  template <typename Executor>
  void on_exec_error(Executor&, const std::error_code&) const {
    fail(false);
  }

  [[noreturn]] void fail(bool in_chdir) const {
    const int failure = in_chdir ? -errno : errno;
    try_write(failure_pipe, {reinterpret_cast<const char*>(&failure), sizeof failure});
    ::_exit(1);
  }
};

}  // namespace

std::string this_program_for_others() {
  return "/proc/" + std::to_string(::getpid()) + "/exe";
}

Spawned spawn(const SpawnRequest& request) {
  const std::vector<std::string> entries = environment_with(request.variables, request.hidden_variables);
  std::vector<char*> arguments = null_terminated(request.arguments);
  std::vector<char*> environment = null_terminated(entries);
  Pipe failures = make_pipe();

  // Signals are blocked so that our handlers cannot run in the child before it has reset them.
  sigset_t all;
  sigset_t earlier;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &earlier);
  bp::child child(ChildSetup{{}, request, arguments.data(), environment.data(), failures.write_end.get()},
                  bp::ignore_error, bp::posix::use_vfork);
  const int fork_error = errno;
  ::pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  const pid_t pid = child.id();
  child.detach();
  if (pid < 0) return {.error = fork_error};

  failures.write_end.close();
  int failure = 0;
  if (TEMP_FAILURE_RETRY(::read(failures.read_end.get(), &failure, sizeof failure)) <= 0) return {.pid = pid};
  TEMP_FAILURE_RETRY(::waitpid(pid, nullptr, 0));
  return {.error = std::abs(failure), .chdir_failed = failure < 0};
}

}  // namespace sweep
