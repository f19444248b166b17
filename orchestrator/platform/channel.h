#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/base/file.h"

namespace sweep {

// One end of a Unix socket whose messages are lists of strings, with optional file descriptors. Calls block.
class Channel {
 public:
  struct Message {
    std::vector<std::string> words;
    std::vector<Descriptor> descriptors;
  };

  static std::pair<Channel, Channel> make_pair();
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  int fd() const { return socket_.get(); }

  // False when the other end is gone. No word may hold a NUL.
  bool send(const std::vector<std::string>& words, const std::vector<int>& descriptors = {}) const;

  // Nothing when the other end is gone.
  std::optional<Message> receive() const;

 private:
  Descriptor socket_;
};

}  // namespace sweep
