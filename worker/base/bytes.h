#pragma once

#include <cstring>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace worker {

// The memory of a vector or span of plain values.
template <typename Range>
std::string_view bytes_of(const Range& values) {
  return {reinterpret_cast<const char*>(std::data(values)), std::size(values) * sizeof(*std::data(values))};
}

// Packs counts and texts, in this machine's byte order, for ByteReader.
class ByteWriter {
 public:
  void count(std::size_t value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }

  // Padded, so that an array of doubles can be used where it lies.
  void block(std::string_view value) {
    count(value.size());
    bytes_.append(value);
    bytes_.append(-value.size() % sizeof(double), '\0');
  }

  void texts(const std::vector<std::string>& values) {
    count(values.size());
    for (const std::string& value : values) block(value);
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Throws std::out_of_range when the bytes end early.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::size_t count() {
    std::size_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string_view block() {
    const std::string_view value = take(count());
    take(-value.size() % sizeof(double));
    return value;
  }

  std::vector<std::string> texts() {
    std::vector<std::string> values;
    for (std::size_t left = count(); left > 0; --left) values.emplace_back(block());
    return values;
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_ = rest_.substr(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace worker
