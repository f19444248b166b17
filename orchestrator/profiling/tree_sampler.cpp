#include "orchestrator/profiling/tree_sampler.h"

#include <algorithm>
#include <utility>

namespace sweep {
namespace {

using ThreadState = ThreadStack::State;
using ThreadOrigin = ThreadStack::Origin;

bool is_working(const ThreadStack& thread) {
  return thread.state != ThreadState::kWaiting && (thread.has_users_code() || thread.is_loader_worker);
}

std::vector<Stack> working_stacks(const std::vector<ThreadStack>& threads, ThreadOrigin origin) {
  std::vector<Stack> stacks;
  for (const ThreadStack& thread : threads) {
    if (thread.origin == origin && is_working(thread) &&
        !(origin == ThreadOrigin::kPlain && is_polling(thread)))
      stacks.push_back(thread.stack);
  }
  return stacks;
}

}  // namespace

TreeSampler::TreeSampler(pid_t leader, SourceFiles::Setup files, SymbolFinder& symbols)
    : files_(std::move(files)), symbols_(symbols), descendants_(leader) {
  processes_.push_back({.pid = leader, .seen_at = monotonic_seconds()});
}

bool TreeSampler::has_python() const {
  return std::ranges::any_of(processes_, [](const Process& each) { return each.python.has_value(); });
}

// Listing the processes is slow, so it gets a fixed share of the time, and is skipped if none has started.
void TreeSampler::scan_if_due() {
  constexpr double kShareOfCore = 0.005;
  const Seconds now = monotonic_seconds();
  if (now < next_scan_at_) return;
  const std::string last_pid = last_pid_given_out();
  if (std::exchange(last_pid_, last_pid) == last_pid && !last_pid.empty()) return;

  const Seconds before = thread_cpu_seconds();
  std::vector<Process> earlier = std::exchange(processes_, {});
  processes_.push_back(std::move(earlier.front()));
  for (const ProcessInfo& found : descendants_.find({})) {
    if (found.is_zombie) continue;
    const auto known = std::ranges::find(earlier, found.pid, &Process::pid);
    const auto parent = std::ranges::find(processes_, found.parent, &Process::pid);
    const int depth = parent == processes_.end() ? 1 : parent->depth + 1;
    const bool is_known = known != earlier.end() && known->start_ticks == found.start_ticks;
    processes_.push_back(is_known ? std::move(*known) : Process{found.pid, found.start_ticks, depth, now});
  }
  next_scan_at_ = now + (thread_cpu_seconds() - before) / kShareOfCore;
}

cpython::Interpreter* TreeSampler::read(Process& process) {
  constexpr Seconds kMaxRetryInterval = 10;
  const Seconds now = monotonic_seconds();
  if (process.python && !process.python->refresh()) {
    process.python.reset();
    process.seen_at = now;
  }
  if (!process.python && now >= process.next_attach_at) {
    // Any process may yet become a Python, by exec.
    process.next_attach_at = now + std::min((now - process.seen_at) / 2, kMaxRetryInterval);
    process.python = cpython::Interpreter::attach(process.pid, symbols_);
  }
  return process.python ? &*process.python : nullptr;
}

std::optional<ThreadStack> TreeSampler::stack_of(cpython::Interpreter& python, Address thread,
                                                 bool adopts_package) {
  auto calls = python.calls_of(thread);
  if (!calls && python.refresh()) calls = python.calls_of(thread);
  if (!calls) return std::nullopt;
  ThreadStack stack = summarize_thread(std::move(*calls), python, files_, adopts_package);
  stack.address = thread;
  return stack;
}

TreeSampler::Process* TreeSampler::sample_main_thread() {
  const auto try_process = [&](Process& process, bool adopts_package) {
    cpython::Interpreter* python = read(process);
    auto thread = python == nullptr ? std::nullopt : stack_of(*python, python->main_thread(), adopts_package);
    if (!thread || !thread->has_users_code()) return false;
    main_ = std::move(*thread);
    return true;
  };
  // A process keeps that role while it lives, so that a failed read cannot pass it to a worker.
  const auto latest = std::ranges::find(processes_, main_pid_, &Process::pid);
  if (latest != processes_.end() && has_seen_users_code_) {
    if (try_process(*latest, false)) return &*latest;
    if (latest->python) return nullptr;
  }
  scan_if_due();
  for (Process& process : processes_) {
    if (!try_process(process, false)) continue;
    // A worker of an installed program does not take over from it.
    if (main_.is_loader_worker) continue;
    has_seen_users_code_ = true;
    return &process;
  }
  for (Process& process : processes_) {
    if (!has_seen_users_code_ && try_process(process, true)) return &process;
  }
  return nullptr;
}

std::vector<ThreadStack> TreeSampler::other_threads(cpython::Interpreter& python) {
  constexpr std::size_t kMaxThreads = 64;
  std::vector<ThreadStack> threads;
  for (const Address thread : python.other_threads()) {
    if (threads.size() == kMaxThreads) break;
    if (auto stack = stack_of(python, thread)) threads.push_back(std::move(*stack));
  }
  return threads;
}

// Which thread waits for which cannot be read, so the likeliest kind of worker that is busy gets the time.
std::vector<Stack> TreeSampler::busy_workers(Process& waiting) {
  const std::vector<ThreadStack> threads = other_threads(*waiting.python);
  if (main_.state == ThreadState::kInTensorFlow) {
    // A graph waits for Python only through the threads that TensorFlow has lent it, as for a generator.
    if (std::ranges::count(threads, ThreadOrigin::kTensorFlow, &ThreadStack::origin) == 0) return {};
    if (auto stacks = working_stacks(threads, ThreadOrigin::kTensorFlow); !stacks.empty()) return stacks;
  }
  const bool waits_for_loader = has_activity(main_.stack, activity::kLoading);
  std::vector<Stack> stacks =
      waits_for_loader ? std::vector<Stack>() : working_stacks(threads, ThreadOrigin::kPool);
  if (!stacks.empty()) return stacks;

  const int waiting_depth = waiting.depth;
  scan_if_due();  // `waiting` is not valid after this
  int depth = INT32_MAX;
  for (Process& process : processes_) {
    cpython::Interpreter* python =
        process.depth > waiting_depth && process.depth <= depth ? read(process) : nullptr;
    auto thread = python == nullptr ? std::nullopt : stack_of(*python, python->main_thread());
    if (!thread || !is_working(*thread) || (waits_for_loader && !thread->is_loader_worker)) continue;
    depth = process.depth;
    stacks.push_back(std::move(thread->stack));
  }
  if (!stacks.empty() || waits_for_loader || main_.state == ThreadState::kInTensorFlow) return stacks;
  return working_stacks(threads, ThreadOrigin::kPlain);
}

// Returns nothing if the main thread is the only one that could be training.
std::vector<Stack> TreeSampler::in_place_of_idle_main() {
  constexpr std::size_t kMaxTracked = 1000;
  if (other_movements_.size() > kMaxTracked) other_movements_.clear();
  scan_if_due();
  std::vector<Stack> moving;
  std::vector<Stack> unmoved;
  for (Process& process : processes_) {
    cpython::Interpreter* python = read(process);
    if (python == nullptr) continue;
    std::vector<ThreadStack> threads;
    if (process.pid == main_pid_) {
      threads = other_threads(*python);
    } else if (auto thread = stack_of(*python, python->main_thread())) {
      threads.push_back(std::move(*thread));
    }
    for (const ThreadStack& thread : threads) {
      if (!thread.has_users_code()) continue;
      ThreadMovement& movement = other_movements_[{process.pid, thread.address}];
      movement.note(thread);
      if (movement.has_moved()) moving.push_back(thread.stack);
      if (is_working(thread) && !is_polling(thread)) unmoved.push_back(thread.stack);
    }
  }
  if (!moving.empty()) return moving;
  if (unmoved.empty() || is_polling(main_)) return unmoved;
  return {Stack{{.function = activity::kUnknown}}};
}

std::vector<Stack> TreeSampler::sample(bool has_reported) {
  Process* process = sample_main_thread();
  if (process == nullptr) return {};
  if (std::exchange(main_pid_, process->pid) != process->pid) {
    census_ = {};
    main_movement_ = {};
  }
  census_.note(main_, files_);
  if (has_reported) main_movement_.note(main_);
  if (main_.state == ThreadState::kBusy) {
    const std::vector<Stack> others =
        main_movement_.is_idle() ? in_place_of_idle_main() : std::vector<Stack>();
    return others.empty() ? std::vector<Stack>(1, main_.stack) : others;
  }

  std::vector<Stack> stacks = busy_workers(*process);
  Stack waiting = main_.stack;
  if (stacks.empty() && main_.state == ThreadState::kInTensorFlow) return {waiting};
  waiting.push_back({.function = stacks.empty() ? activity::kWaiting : activity::kWorkers});
  for (Stack& stack : stacks) stack.insert(stack.begin(), waiting.begin(), waiting.end());
  return stacks.empty() ? std::vector<Stack>(1, waiting) : stacks;
}

std::vector<Accumulation> TreeSampler::take_census() {
  const auto process = std::ranges::find(processes_, main_pid_, &Process::pid);
  if (process != processes_.end() && process->python) census_.count(*process->python, main_, files_);
  return census_.accumulations();
}

}  // namespace sweep
