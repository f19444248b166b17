#pragma once

#include <string>

#include "orchestrator/base/file.h"

namespace sweep {

// Stands in for one of our output streams in a child, so that we see what it writes. It is a pseudo-terminal
// if the stream is a terminal, and otherwise a pipe.
class OutputTap {
 public:
  // Throws EnvironmentError.
  explicit OutputTap(int stream);

  int childs_end() const { return childs_end_.get(); }
  // Readable when the child has written. It never reaches its end.
  int fd() const { return our_end_.get(); }

  // Returns what is waiting, without blocking.
  std::string read() const;
  // Writes to the real stream, and removes what it wrote from `bytes`. If the stream stays full, it returns
  // after a moment. It returns false if the stream no longer takes output.
  bool write(std::string& bytes) const;

  // Gives the pseudo-terminal the size of the real one. Returns whether that changed it.
  bool copy_size() const;

 private:
  int stream_;
  Descriptor our_end_;
  Descriptor childs_end_;
};

// Whether what is written to these descriptors ends up in one place.
bool is_same_stream(int first, int second);

}  // namespace sweep
