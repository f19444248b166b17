#include "orchestrator/platform/remote_memory.h"

#include <sys/uio.h>

#include <algorithm>

namespace sweep {

bool RemoteMemory::copy(Address address, char* out, std::size_t size) {
  while (size > 0) {
    const std::size_t offset = address % Page::kSize;
    const Address start = address - offset;
    if (start == 0) return false;
    const auto [entry, is_new] = pages_.try_emplace(start);
    Page& page = entry->second;
    if (is_new) {
      const iovec ours = {page.bytes.data(), Page::kSize};
      // NOLINTNEXTLINE(performance-no-int-to-ptr): only the kernel follows it
      const iovec theirs = {reinterpret_cast<void*>(start), Page::kSize};
      page.is_readable = ::process_vm_readv(pid_, &ours, 1, &theirs, 1, 0) == Page::kSize;
    }
    if (!page.is_readable) return false;
    const std::size_t count = std::min(size, Page::kSize - offset);
    out = std::copy_n(page.bytes.data() + offset, count, out);
    address += count;
    size -= count;
  }
  return true;
}

std::string RemoteMemory::bytes(Address address, std::size_t size) {
  std::string text(size, '\0');
  return copy(address, text.data(), size) ? text : "";
}

std::string RemoteMemory::c_string(Address address, std::size_t max_size) {
  std::string text;
  for (char letter = 0; text.size() < max_size && (letter = read<char>(address + text.size())) != 0;)
    text += letter;
  return text;
}

}  // namespace sweep
