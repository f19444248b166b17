#pragma once

#include "orchestrator/model/profile.h"
#include "orchestrator/profiling/cpython/interpreter.h"
#include "orchestrator/profiling/source_files.h"

namespace sweep {

// One sample of one thread. It keeps the user's frames, and of a library's only those that say what was
// called and what that was doing.
struct ThreadStack {
  // How the thread came to be. A plain one was started by the user's own `threading.Thread`.
  enum class Origin { kPlain, kPool, kTensorFlow };
  enum class State { kBusy, kWaiting, kInTensorFlow };

  Address address = 0;  // of its state in the interpreter
  Stack stack;
  std::vector<cpython::Call> users_calls;
  Origin origin = Origin::kPlain;
  State state = State::kBusy;
  bool is_in_package = false;  // the last of the user's lines has called one
  bool is_loader_worker = false;
  bool uses_tensorflow = false;

  bool has_users_code() const { return !users_calls.empty(); }
};

// `adopts_package` is for a program that has no file of the user's, because it is installed or was given with
// -c. Its outermost package, or that code, then counts as the user's.
ThreadStack summarize_thread(std::vector<cpython::Call> calls, const cpython::Interpreter& python,
                             SourceFiles& files, bool adopts_package);

}  // namespace sweep
