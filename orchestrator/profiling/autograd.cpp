#include "orchestrator/profiling/autograd.h"

#include <algorithm>
#include <initializer_list>

// PyTorch moves its C++ fields between versions, so they are found by their classes' names, which the C++ ABI
// keeps at a fixed place behind each vtable.
namespace sweep {
namespace {

constexpr Address kWord = sizeof(Address);

// The first pointer among an object's fields that leads to a class with one of these texts in its name.
Address find_member(RemoteMemory& memory, Address object, std::initializer_list<std::string_view> parts) {
  constexpr Address kFieldsSearched = 10;
  constexpr std::size_t kMaxName = 120;
  for (Address field = 1; object != 0 && field <= kFieldsSearched; ++field) {
    const Address member = memory.pointer(object + field * kWord);
    const Address vtable = member % kWord == 0 ? memory.pointer(member) : 0;
    if (vtable == 0) continue;
    const std::string name =
        memory.c_string(memory.pointer(memory.pointer(vtable - kWord) + kWord), kMaxName);
    const auto is_in_name = [&](std::string_view part) { return name.find(part) != std::string::npos; };
    // A shared pointer's control block has its class's name too.
    if (name.starts_with('N') && !name.starts_with("NSt") && std::ranges::any_of(parts, is_in_name))
      return member;
  }
  return 0;
}

}  // namespace

std::optional<std::int64_t> autograd_depth(RemoteMemory& memory, Address tensor) {
  const Address implementation = find_member(memory, tensor, {"c1010TensorImpl"});
  const Address metadata = find_member(memory, implementation, {"AutogradMeta", "DifferentiableViewMeta"});
  const Address node = find_member(memory, metadata, {"Backward", "PyNode", "CppNode", "CopySlices"});
  if (node == 0) return std::nullopt;
  // A node begins with a weak pointer to itself, its sequence number, and then this length.
  return memory.pointer(node + kWord) == node ? memory.read<std::int64_t>(node + 4 * kWord) : 0;
}

}  // namespace sweep
