#pragma once

#include <cstring>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace worker {

// Views a vector or span of trivially copyable values as bytes.
template <typename Range>
std::string_view bytes_of(const Range& values) {
  return {reinterpret_cast<const char*>(std::data(values)), std::size(values) * sizeof(*std::data(values))};
}

// Serialises sizes, blocks of bytes and lists of strings for ByteReader, in this machine's byte order.
class ByteWriter {
 public:
  void write_size(std::size_t value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }

  // Pads the block to a multiple of 8 bytes, so that an array of doubles can be read in place.
  void write_block(std::string_view value) {
    write_size(value.size());
    bytes_.append(value);
    bytes_.append(-value.size() % sizeof(double), '\0');
  }

  void write_strings(const std::vector<std::string>& values) {
    write_size(values.size());
    for (const std::string& value : values) write_block(value);
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Reads what ByteWriter wrote, in the same order. Throws std::out_of_range if the bytes end early.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::size_t read_size() {
    std::size_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string_view read_block() {
    const std::string_view value = take(read_size());
    take(-value.size() % sizeof(double));
    return value;
  }

  std::vector<std::string> read_strings() {
    std::vector<std::string> values;
    for (std::size_t left = read_size(); left > 0; --left) values.emplace_back(read_block());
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
