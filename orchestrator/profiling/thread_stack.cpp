#include "orchestrator/profiling/thread_stack.h"

#include <algorithm>
#include <set>

#include "orchestrator/base/quote.h"

namespace sweep {
namespace {

using Owner = SourceFile::Owner;

// A function of a library that shows what the library is doing.
struct Landmark {
  std::string_view file;  // the start of its path in site-packages
  std::string_view function;
  const char* activity;
};

constexpr std::array<Landmark, 9> kLandmarks = {{
    {"torch/utils/data/dataloader.py", "__next__", activity::kLoading},
    {"torch/utils/data/dataloader.py", "__iter__", activity::kLoading},
    {"tensorflow/python/data/ops/iterator_ops.py", "__next__", activity::kLoading},
    {"tensorflow/python/framework/func_graph.py", "func_graph_from_py_func", activity::kCompiling},
    {"torch/_dynamo/convert_frame.py", "_compile", activity::kCompiling},
    {"torch/serialization.py", "save", activity::kSaving},
    {"keras/", "_save_model", activity::kSaving},
    {"keras/", "save_model", activity::kSaving},
    {"keras/", "save_weights", activity::kSaving},
}};

const char* activity_of(const SourceFile& file, const std::string& function) {
  const auto found = std::ranges::find_if(kLandmarks, [&](const Landmark& each) {
    return each.function == function && file.name.starts_with(each.file);
  });
  return found == kLandmarks.end() ? nullptr : found->activity;
}

// Whether users would know the function by this name, unlike a decorator's wrapper.
bool is_public(const std::string& function) {
  const bool is_private = function.starts_with('_') && !function.ends_with("__");
  return !is_private && !function.starts_with('<') && !function.starts_with("wrap") &&
         !function.starts_with("decorate") && !function.ends_with("_handler") && function != "inner" &&
         function != "new_func";
}

bool is_comprehension(const std::string& function) {
  return function == "<genexpr>" || function.ends_with("comp>");
}

ThreadStack::State state_in(const SourceFile& file, const std::string& function) {
  static const std::set<std::string_view> kWaitingModules = {"threading",       "queue",      "selectors",
                                                             "multiprocessing", "subprocess", "concurrent"};
  static const std::set<std::string_view> kRunningGraph = {
      "quick_execute", "_call_tf_sessionrun", "iterator_get_next", "iterator_get_next_as_optional"};
  if (file.owner == Owner::kPython && kWaitingModules.contains(file.library))
    return ThreadStack::State::kWaiting;
  return file.library == "tensorflow" && kRunningGraph.contains(function) ? ThreadStack::State::kInTensorFlow
                                                                          : ThreadStack::State::kBusy;
}

// A forked worker still has the frames of its parent, which say nothing about its own work.
void drop_inherited(std::vector<cpython::Call>& calls) {
  const auto start = std::find_if(calls.rbegin(), calls.rend(), [](const cpython::Call& call) {
    return call.code->function == "_bootstrap" && call.code->file.ends_with("/multiprocessing/process.py");
  });
  calls.erase(calls.begin(), start.base());
}

std::string outermost_package(const std::vector<cpython::Call>& calls, SourceFiles& files) {
  for (const cpython::Call& call : calls) {
    if (const SourceFile& file = files.describe(call.code->file); file.owner == Owner::kPackage)
      return file.library;
  }
  return "";
}

std::string function_name(const cpython::Call& call) {
  constexpr std::size_t kMaxBytes = 80;
  return printable(std::string_view(call.code->function).substr(0, kMaxBytes));
}

// Adds a frame only for a library that the last of the user's lines has not called yet.
void add_library_call(Stack& stack, const SourceFile& file, const cpython::Call& call) {
  constexpr std::ptrdiff_t kMaxLibraries = 3;
  if (const char* marker = activity_of(file, call.code->function)) {
    if (!has_activity(stack, marker)) stack.push_back({.function = marker, .library = file.library});
    return;
  }
  const auto user =
      std::find_if(stack.rbegin(), stack.rend(), [](const Frame& each) { return each.is_users(); });
  const auto same =
      std::find_if(stack.rbegin(), user, [&](const Frame& each) { return each.library == file.library; });
  if (same != user) {
    if (same == stack.rbegin() && !same->is_marker() && !is_public(same->function) &&
        is_public(call.code->function))
      same->function = function_name(call);
    return;
  }
  const bool is_called_by_user = user == stack.rbegin() && !stack.empty();
  if (!file.library.empty() &&
      (file.owner == Owner::kPackage ? user - stack.rbegin() < kMaxLibraries : is_called_by_user))
    stack.push_back({.function = function_name(call), .library = file.library});
}

void drop_middle_frames(Stack& stack) {
  constexpr std::ptrdiff_t kOuter = 4;
  constexpr std::ptrdiff_t kInner = 10;
  if (std::ssize(stack) <= kOuter + kInner) return;
  const auto inner = stack.end() - kInner;
  stack.erase(
      std::remove_if(stack.begin() + kOuter, inner, [](const Frame& each) { return !each.is_marker(); }),
      inner);
}

}  // namespace

ThreadStack summarize_thread(std::vector<cpython::Call> calls, const cpython::Interpreter& python,
                             SourceFiles& files, bool adopts_package) {
  drop_inherited(calls);
  // `python -c` gives its code the same name as `exec` does.
  const bool is_inline = adopts_package && !calls.empty() && calls.front().code->file == "<string>";
  const std::string adopted = adopts_package && !is_inline ? outermost_package(calls, files) : "";
  ThreadStack thread;
  bool is_on_users_line = false;
  for (const cpython::Call& call : calls) {
    const SourceFile& file = files.describe(call.code->file);
    const std::string& function = call.code->function;
    const bool is_outermost = &call == &calls.front();
    const bool is_users = file.owner == Owner::kUser ||
                          (file.owner == Owner::kPackage && file.library == adopted) ||
                          (is_inline && file.name == "<string>");
    thread.state = state_in(file, function);
    thread.uses_tensorflow |= file.library == "tensorflow";
    thread.is_loader_worker |= file.library == "torch" && function == "_worker_loop";
    if (is_users) {
      // As in Python 3.12, a comprehension is part of its function.
      if (!is_comprehension(function) || !is_on_users_line)
        thread.stack.push_back({function_name(call), file.name, python.line_of(call)});
      thread.users_calls.push_back(call);
    } else if (file.owner != Owner::kCleansweep) {
      if (is_outermost && file.library == "tensorflow") thread.origin = ThreadStack::Origin::kTensorFlow;
      if (!thread.has_users_code() && thread.origin == ThreadStack::Origin::kPlain &&
          file.library != "threading")
        thread.origin = ThreadStack::Origin::kPool;
      add_library_call(thread.stack, file, call);
    }
    is_on_users_line = is_users;
    thread.is_in_package = !is_users && (thread.is_in_package || file.owner == Owner::kPackage);
  }
  if (is_on_users_line && !is_comprehension(calls.back().code->function)) {
    const std::string& name = files.sole_call_on(calls.back().code->file, thread.stack.back().line);
    if (!name.empty()) thread.stack.push_back({.function = name});
  }
  drop_middle_frames(thread.stack);
  return thread;
}

}  // namespace sweep
