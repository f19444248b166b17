#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "orchestrator/platform/network.h"

namespace sweep {

// See sock_diag(7). /proc/net/tcp would do too, but it lists every socket and can skip one.
std::optional<uid_t> owner_of_socket(Endpoint own, Endpoint peer) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{{.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
            {.sdiag_family = AF_INET, .sdiag_protocol = IPPROTO_TCP, .idiag_states = ~0U}};
  request.body.id = {htons(own.port),
                     htons(peer.port),
                     {htonl(own.address)},
                     {htonl(peer.address)},
                     0,
                     {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  const Descriptor kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (!kernel || ::send(kernel.get(), &request, sizeof request, 0) < 0 ||
      ::recv(kernel.get(), &reply, sizeof reply, MSG_DONTWAIT) != sizeof reply ||
      reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
    return std::nullopt;
  // For a connection that is gone, the kernel may give a listener on its port. A closed socket seems root's.
  if (reply.body.id.idiag_dport != htons(peer.port) || reply.body.idiag_inode == 0) return std::nullopt;
  return reply.body.idiag_uid;
}

}  // namespace sweep
