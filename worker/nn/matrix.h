#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <vector>

namespace worker {

inline constexpr std::size_t kCacheLineBytes = 64;
inline constexpr std::size_t kCacheLineFloats = kCacheLineBytes / sizeof(float);

constexpr std::size_t round_up(std::size_t count, std::size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

// Aligns to a cache line, so that no vector load straddles two.
template <typename T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{kCacheLineBytes};

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kAlignment)); }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, kAlignment); }
  template <typename U>
  struct rebind {
    using other = CacheLineAllocator<U>;
  };
  bool operator==(const CacheLineAllocator&) const = default;
};

using Floats = std::vector<float, CacheLineAllocator<float>>;

// A non-owning view of a row-major matrix.
struct Matrix {
  const float* data;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride = columns;
};

}  // namespace worker
