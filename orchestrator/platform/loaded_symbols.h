#pragma once

#include <functional>
#include <map>
#include <vector>

#include "orchestrator/platform/remote_memory.h"

namespace sweep {

// Finds where other processes have loaded the symbols that a 64-bit ELF file exports. Each file is read once.
class SymbolFinder {
 public:
  using Symbols = std::map<std::string, Address, std::less<>>;

  explicit SymbolFinder(std::vector<std::string> wanted) : wanted_(std::move(wanted)) {}

  // Looks in the process's executable, and then in its library whose name starts with `library`. Returns
  // those of the wanted symbols that they define.
  Symbols find(pid_t pid, std::string_view library);

 private:
  // The addresses count from the start of the file's first mapping.
  Symbols read_symbols(const std::string& file) const;

  std::vector<std::string> wanted_;
  std::map<std::string, Symbols> by_file_;  // by device and inode
};

}  // namespace sweep
