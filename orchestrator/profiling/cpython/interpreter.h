#pragma once

#include <memory>
#include <optional>

#include "orchestrator/base/units.h"
#include "orchestrator/platform/loaded_symbols.h"
#include "orchestrator/profiling/cpython/objects.h"

namespace sweep::cpython {

// What stays the same in a code object.
struct Code {
  std::string function;
  std::string file;
  int first_line = 0;
  std::string line_table;
};

// A function that a thread is running.
struct Call {
  std::shared_ptr<const Code> code;
  Address frame = 0;
  Address globals = 0;
  std::int64_t offset = 0;  // of its current instruction
};

// A Python in another process. It is read while it runs, so a read may fail and can then be tried again.
class Interpreter {
 public:
  // A finder for `attach`.
  static SymbolFinder make_symbol_finder();
  // Returns nothing unless the process has started a CPython that we can read.
  static std::optional<Interpreter> attach(pid_t pid, SymbolFinder& finder);

  Objects& objects() { return objects_; }

  // Call it before each sample. Returns false if the process has ended, or runs another program now.
  bool refresh();

  Address main_thread() const { return main_thread_; }
  std::vector<Address> other_threads();

  // The outermost call comes first. Returns nothing if the stack changed too much while it was read.
  std::optional<std::vector<Call>> calls_of(Address thread);
  int line_of(const Call& call) const;
  std::vector<Entry> locals_of(const Call& call);
  std::vector<Entry> modules();

 private:
  struct KnownCode {
    std::shared_ptr<const Code> code;
    std::array<Address, 3> parts{};  // tell it from a later one at the same address
    Seconds checked_at = 0;
  };

  Interpreter(pid_t pid, const Layout& layout) : objects_(pid, layout) {}

  std::vector<Address> threads();
  std::shared_ptr<const Code> code_at(Address address);

  Objects objects_;
  Address code_type_ = 0;
  Address interpreter_ = 0;
  Address main_thread_ = 0;
  Seconds now_ = 0;
  std::unordered_map<Address, KnownCode> codes_;
};

}  // namespace sweep::cpython
