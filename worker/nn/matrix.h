#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <vector>

namespace worker {

// Aligns to a cache line, so that no vector load straddles two.
template <typename T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kAlignment)); }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, kAlignment); }
  template <typename U>
  struct rebind {
    using other = CacheLineAllocator<U>;
  };
  bool operator==(const CacheLineAllocator&) const = default;
};

using Floats = std::vector<float, CacheLineAllocator<float>>;

// A view of a matrix stored row by row, or of its transpose.
struct Matrix {
  const float* data;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride = columns;
  bool transposed = false;

  Matrix transpose() const { return {data, columns, rows, stride, !transposed}; }

  Matrix row_range(std::size_t first, std::size_t count) const {
    return {data + (transposed ? first : first * stride), count, columns, stride, transposed};
  }

  Matrix column_range(std::size_t first, std::size_t count) const {
    return transpose().row_range(first, count).transpose();
  }
};

}  // namespace worker
