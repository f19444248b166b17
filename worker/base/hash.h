#pragma once

#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace worker {

// Computes a 128-bit XXH3 hash of a stream of bytes. It is not cryptographic, so it detects only accidents.
class Hasher {
 public:
  static constexpr std::size_t kHexDigits = 32;

  Hasher();
  Hasher& add(std::string_view bytes);
  std::string hex() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

}  // namespace worker
