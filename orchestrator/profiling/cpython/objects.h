#pragma once

#include <vector>

#include "orchestrator/platform/remote_memory.h"
#include "orchestrator/profiling/cpython/layout.h"

namespace sweep::cpython {

// The built-in types that the reader knows. A subclass counts as its base.
enum class Kind { kOther, kNumber, kText, kBytes, kList, kTuple, kDictionary, kClass };

// An entry of a dictionary, an attribute or a variable.
struct Entry {
  Address key = 0;
  Address value = 0;
};

// Reads the objects of a running Python. An address that holds no such object gives an empty result, or at
// worst a wrong one of bounded size.
class Objects {
 public:
  Objects(pid_t pid, const Layout& layout) : memory_(pid), layout_(layout) {}

  RemoteMemory& memory() { return memory_; }
  const Layout& layout() const { return layout_; }

  Address type_of(Address object) { return memory_.pointer(object + kType); }
  std::string type_name(Address object);
  Kind kind_of(Address object);
  std::int64_t length(Address object) { return memory_.read<std::int64_t>(object + kLength); }
  std::int64_t references_to(Address object) { return memory_.read<std::uint32_t>(object); }

  std::string text(Address string);  // in UTF-8
  std::string bytes(Address object);
  Address item(Address list_or_tuple, std::int64_t index);

  // The last entries of a dictionary, up to `limit`.
  std::vector<Entry> entries(Address dictionary, std::int64_t limit);
  // The same for the attributes in an object's `__dict__`, which newer versions may not have made yet.
  std::vector<Entry> attributes(Address object, std::int64_t limit);
  // Returns 0 if no entry has this key.
  Address find(const std::vector<Entry>& entries, std::string_view key);

 private:
  std::uint64_t flags_of(Address object);
  // `values` is 0 if the table of keys holds them too.
  std::vector<Entry> entries_of(Address keys, Address values, std::int64_t limit);

  RemoteMemory memory_;
  Layout layout_;
};

}  // namespace sweep::cpython
