#include "orchestrator/profiling/cpython/interpreter.h"

#include <algorithm>
#include <utility>

#include "orchestrator/profiling/cpython/line_table.h"

namespace sweep::cpython {
namespace {

// From 3.14, the lowest bits of a frame's references are flags.
constexpr Address kPointerBits = ~Address{3};

// Py_Version is new in 3.11. An older version is known by a function that was new in it.
int minor_version(const SymbolFinder::Symbols& symbols, RemoteMemory& memory) {
  if (const auto found = symbols.find("Py_Version"); found != symbols.end()) {
    const auto version = memory.read<std::uint32_t>(found->second);
    return version >> 24 == 3 ? static_cast<int>(version >> 16 & 0xff) : 0;
  }
  return symbols.contains("Py_NewRef")         ? 10
         : symbols.contains("PyFrame_GetBack") ? 9
         : symbols.contains("PyConfig_Clear")  ? 8
                                               : 0;
}

// From 3.13, the runtime begins with a table of offsets for debuggers. Returns false for a free-threaded
// build.
bool read_debug_offsets(RemoteMemory& memory, Address runtime, Layout& layout) {
  const auto at = [&](Offset place) { return memory.read<Offset>(runtime + place); };
  layout.runtime = {.interpreters = at(40), .threads = at(72), .modules = at(layout.minor == 13 ? 88 : 96)};
  return at(16) == 0;
}

}  // namespace

SymbolFinder Interpreter::make_symbol_finder() {
  return SymbolFinder(
      {"_PyRuntime", "PyCode_Type", "Py_Version", "Py_NewRef", "PyFrame_GetBack", "PyConfig_Clear"});
}

std::optional<Interpreter> Interpreter::attach(pid_t pid, SymbolFinder& finder) {
  const SymbolFinder::Symbols symbols = finder.find(pid, "libpython3.");
  RemoteMemory memory(pid);
  const Layout* known = layout_of(minor_version(symbols, memory));
  if (known == nullptr || !symbols.contains("_PyRuntime") || !symbols.contains("PyCode_Type"))
    return std::nullopt;
  const Address runtime = symbols.at("_PyRuntime");
  Layout layout = *known;
  if (layout.minor >= 13 && !read_debug_offsets(memory, runtime, layout)) return std::nullopt;

  Interpreter python(pid, layout);
  python.code_type_ = symbols.at("PyCode_Type");
  // The main interpreter follows the head of the list of all.
  python.interpreter_ = memory.pointer(runtime + layout.runtime.interpreters + sizeof(Address));
  const std::vector<Address> threads = python.threads();
  if (threads.empty()) return std::nullopt;
  python.main_thread_ = threads.back();
  return python;
}

// The newest comes first.
std::vector<Address> Interpreter::threads() {
  constexpr std::size_t kMaxThreads = 1000;
  RemoteMemory& memory = objects_.memory();
  std::vector<Address> found;
  for (Address thread = memory.pointer(interpreter_ + objects_.layout().runtime.threads);
       thread != 0 && found.size() < kMaxThreads; thread = memory.pointer(thread + kNextThread))
    found.push_back(thread);
  return found;
}

std::vector<Address> Interpreter::other_threads() {
  std::vector<Address> found = threads();
  std::erase(found, main_thread_);
  return found;
}

bool Interpreter::refresh() {
  constexpr Offset kInterpreterOfThread = 16;
  constexpr std::size_t kMaxCodes = 20'000;
  now_ = monotonic_seconds();
  if (codes_.size() > kMaxCodes) codes_.clear();
  objects_.memory().refresh();
  return objects_.memory().pointer(main_thread_ + kInterpreterOfThread) == interpreter_;
}

std::shared_ptr<const Code> Interpreter::code_at(Address address) {
  // Reading every code object in every sample would be most of the profiler's work.
  constexpr Seconds kCheckInterval = 0.25;
  constexpr int kMaxLine = 1 << 28;
  const auto known = codes_.find(address);
  if (known != codes_.end() && now_ < known->second.checked_at + kCheckInterval) return known->second.code;
  if (objects_.type_of(address) != code_type_) return nullptr;
  RemoteMemory& memory = objects_.memory();
  const auto& fields = objects_.layout().code;
  const std::array parts = {memory.pointer(address + fields.name), memory.pointer(address + fields.file),
                            memory.pointer(address + fields.line_table)};
  KnownCode& entry = codes_[address];
  entry.checked_at = now_;
  if (std::exchange(entry.parts, parts) != parts || !entry.code) {
    entry.code = std::make_shared<Code>(Code{
        objects_.text(parts[0]), objects_.text(parts[1]),
        std::clamp(memory.read<int>(address + fields.first_line), 0, kMaxLine), objects_.bytes(parts[2])});
  }
  return entry.code;
}

std::optional<std::vector<Call>> Interpreter::calls_of(Address thread) {
  constexpr std::size_t kMaxDepth = 2000;
  RemoteMemory& memory = objects_.memory();
  const Layout& layout = objects_.layout();
  Address frame = memory.pointer(thread + layout.frame.current);
  if (layout.minor == 11 || layout.minor == 12) frame = memory.pointer(frame + (layout.minor == 11 ? 8 : 0));

  // The frames are read before their code, so that they have little time to change.
  std::vector<Address> frames;
  for (; frame != 0; frame = memory.pointer(frame + layout.frame.caller)) {
    if (frames.size() == kMaxDepth) return std::nullopt;
    frames.push_back(frame);
  }
  std::ranges::reverse(frames);
  std::vector<Call> calls;
  for (const Address each : frames) {
    const Address address = memory.pointer(each + layout.frame.code) & kPointerBits;
    auto code = code_at(address);
    // Python has frames of its own, with a placeholder or None for their code.
    if (code ? code->first_line == 0 || code->file == "<shim>"
             : layout.minor >= 13 && objects_.type_name(address) == "NoneType")
      continue;
    if (!code) return std::nullopt;
    const Address instruction = each + layout.frame.instruction;
    const std::int64_t offset =
        layout.minor >= 11
            ? static_cast<std::int64_t>(memory.pointer(instruction) - address - layout.code.instructions)
            : std::int64_t{memory.read<std::int32_t>(instruction)} * (layout.minor == 10 ? 2 : 1);
    calls.push_back({std::move(code), each, memory.pointer(each + layout.frame.globals), offset});
  }
  return calls;
}

int Interpreter::line_of(const Call& call) const {
  return line_at(objects_.layout().minor, call.code->line_table, call.code->first_line, call.offset);
}

std::vector<Entry> Interpreter::locals_of(const Call& call) {
  constexpr std::int64_t kMaxLocals = 200;
  RemoteMemory& memory = objects_.memory();
  const Layout& layout = objects_.layout();
  const Address code = memory.pointer(call.frame + layout.frame.code) & kPointerBits;
  const Address names = memory.pointer(code + layout.code.local_names);
  std::vector<Entry> locals;
  for (std::int64_t i = 0; i < std::min(objects_.length(names), kMaxLocals); ++i) {
    Address value =
        memory.pointer(call.frame + layout.frame.locals + static_cast<Offset>(i) * sizeof(Address)) &
        kPointerBits;
    if (value != 0 && objects_.type_name(value) == "cell") value = memory.pointer(value + kCellContents);
    if (value != 0) locals.push_back({objects_.item(names, i), value});
  }
  return locals;
}

std::vector<Entry> Interpreter::modules() {
  constexpr std::int64_t kMaxModules = 30'000;
  return objects_.entries(objects_.memory().pointer(interpreter_ + objects_.layout().runtime.modules),
                          kMaxModules);
}

}  // namespace sweep::cpython
