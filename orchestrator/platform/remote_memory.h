#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>

namespace sweep {

using Address = std::uint64_t;

// Reads the memory of another process, which goes on running and notices nothing. The kernel allows that for
// our own descendants, unless it forbids all debugging.
//
// The process may change or free what is being read, so callers must distrust every value. What cannot be
// read comes back as zeros, or as an empty text.
class RemoteMemory {
 public:
  explicit RemoteMemory(pid_t pid) : pid_(pid) {}

  // Pages are kept once they are read, until this is called.
  void refresh() { pages_.clear(); }

  template <typename Number>
  Number read(Address address) {
    Number number{};
    return copy(address, reinterpret_cast<char*>(&number), sizeof number) ? number : Number{};
  }
  Address pointer(Address address) { return read<Address>(address); }
  std::string bytes(Address address, std::size_t size);
  std::string c_string(Address address, std::size_t max_size);

 private:
  struct Page {
    static constexpr std::size_t kSize = 4096;

    Page() {}  // NOLINT(modernize-use-equals-default): that would fill it with zeros
    std::array<char, kSize> bytes;
    bool is_readable = false;
  };

  bool copy(Address address, char* out, std::size_t size);

  pid_t pid_;
  std::unordered_map<Address, Page> pages_;
};

}  // namespace sweep
