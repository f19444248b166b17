#include "orchestrator/platform/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

// A message is its length, then each word with a NUL after it. Descriptors are attached to its first byte.
using Length = std::uint32_t;
constexpr std::size_t kMaxDescriptors = 4;

struct SocketMessage {
  SocketMessage(void* data, std::size_t size) : part{data, size} {
    header.msg_iov = &part;
    header.msg_iovlen = 1;
  }

  void make_room_for(std::size_t descriptors) {
    header.msg_control = control.data();
    header.msg_controllen = CMSG_SPACE(descriptors * sizeof(int));
  }

  iovec part;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(kMaxDescriptors * sizeof(int))> control{};
  msghdr header{};
};

// The event loop makes a socket that it watches non-blocking.
template <typename Call>
ssize_t blocking(int socket, short readiness, Call call) {
  for (;;) {
    const ssize_t count = call();
    if (count >= 0 || (errno != EAGAIN && errno != EINTR)) return count;
    pollfd wanted = {socket, readiness, 0};
    ::poll(&wanted, 1, -1);
  }
}

bool receive_all(int socket, char* into, std::size_t size) {
  while (size > 0) {
    const ssize_t count = blocking(socket, POLLIN, [&] { return ::recv(socket, into, size, 0); });
    if (count <= 0) return false;
    into += count;
    size -= static_cast<std::size_t>(count);
  }
  return true;
}

}  // namespace

std::pair<Channel, Channel> Channel::make_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_system_error("cannot make a socket pair");
  return {Channel(Descriptor(ends[0])), Channel(Descriptor(ends[1]))};
}

bool Channel::send(const std::vector<std::string>& words, const std::vector<int>& descriptors) const {
  std::string bytes(sizeof(Length), '\0');
  for (const std::string& word : words) bytes.append(word.c_str(), word.size() + 1);
  const auto length = static_cast<Length>(bytes.size() - sizeof(Length));
  std::memcpy(bytes.data(), &length, sizeof length);

  for (std::size_t sent = 0; sent < bytes.size();) {
    SocketMessage packet(bytes.data() + sent, bytes.size() - sent);
    if (sent == 0 && !descriptors.empty()) {
      packet.make_room_for(descriptors.size());
      cmsghdr* rights = CMSG_FIRSTHDR(&packet.header);
      rights->cmsg_level = SOL_SOCKET;
      rights->cmsg_type = SCM_RIGHTS;
      rights->cmsg_len = CMSG_LEN(descriptors.size() * sizeof(int));
      std::memcpy(CMSG_DATA(rights), descriptors.data(), descriptors.size() * sizeof(int));
    }
    const ssize_t count =
        blocking(fd(), POLLOUT, [&] { return ::sendmsg(fd(), &packet.header, MSG_NOSIGNAL); });
    if (count < 0) return false;
    sent += static_cast<std::size_t>(count);
  }
  return true;
}

std::optional<Channel::Message> Channel::receive() const {
  Length length = 0;
  SocketMessage packet(&length, sizeof length);
  packet.make_room_for(kMaxDescriptors);
  if (blocking(fd(), POLLIN, [&] {
        return ::recvmsg(fd(), &packet.header, MSG_CMSG_CLOEXEC | MSG_WAITALL);
      }) != sizeof length)
    return std::nullopt;

  Message message;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&packet.header)) {
    for (std::size_t offset = 0; offset < rights->cmsg_len - CMSG_LEN(0); offset += sizeof(int)) {
      int descriptor = -1;
      std::memcpy(&descriptor, CMSG_DATA(rights) + offset, sizeof descriptor);
      message.descriptors.emplace_back(descriptor);
    }
  }
  std::string bytes(length, '\0');
  if (!receive_all(fd(), bytes.data(), bytes.size())) return std::nullopt;
  for (const std::string_view word : split(bytes, '\0')) message.words.emplace_back(word);
  message.words.pop_back();
  return message;
}

}  // namespace sweep
