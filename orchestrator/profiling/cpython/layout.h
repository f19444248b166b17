#pragma once

// Where CPython keeps the fields that the profiler reads, in 64-bit builds with the GIL. The numbers are
// offsets in bytes, from each version's headers. They do not change within a version.

#include <cstdint>

namespace sweep::cpython {

using Offset = std::uint64_t;

inline constexpr int kOldestMinor = 8;
inline constexpr int kNewestMinor = 14;

struct Layout {
  int minor = 0;

  // From 3.13 these are 0 here, and the running Python gives them.
  struct {
    Offset interpreters;  // of _PyRuntimeState
    Offset threads;       // of PyInterpreterState
    Offset modules;
  } runtime;

  struct {
    Offset current;  // of PyThreadState. In 3.11 and 3.12 it leads to a _PyCFrame, which has the frame
    Offset caller;
    Offset code;
    Offset globals;
    Offset instruction;  // an index before 3.11, and then a pointer
    Offset locals;
  } frame;

  struct {
    Offset first_line;
    Offset file;
    Offset name;
    Offset line_table;
    Offset local_names;
    Offset instructions;
  } code;

  Offset shared_keys;  // of a class, for its instances' attributes
};

// Returns nullptr for a version that we cannot read.
const Layout* layout_of(int minor);

// These are the same in every version.
inline constexpr Offset kType = 8;        // of any object
inline constexpr Offset kLength = 16;     // of a list, tuple, dictionary, deque, string or bytes
inline constexpr Offset kNextThread = 8;  // of PyThreadState
inline constexpr Offset kSetLength = 24;
inline constexpr Offset kListItems = 24;
inline constexpr Offset kCellContents = 16;

}  // namespace sweep::cpython
