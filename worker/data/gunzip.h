#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace worker {

// Reads bytes that may be gzip-compressed, and decompresses only as much as is requested.
class Gunzip {
 public:
  // `name` is for messages. `bytes` must outlive the reader.
  Gunzip(std::string_view bytes, std::string name);
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip();

  // Returns fewer than `count` bytes only at the end. Throws InputError if the data is damaged or truncated.
  std::string read(std::size_t count);

 private:
  std::string_view plain_;
  std::string name_;
  std::unique_ptr<z_stream_s> stream_;  // Null when the bytes are not compressed.
  bool ended_ = false;
};

}  // namespace worker
