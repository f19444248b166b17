#include "orchestrator/platform/network.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>

#include "orchestrator/base/error.h"

namespace sweep {

bool is_on_network_file_system(const fs::path& folder) {
  // The f_type of statfs(2).
  constexpr std::array<std::uint32_t, 18> kShared = {
      0x00006969,  // NFS
      0x0BD00BD0,  // Lustre
      0x47504653,  // GPFS
      0x19830326,  // BeeGFS
      0x00C36400,  // Ceph
      0xAAD7AAEA,  // PanFS
      0x18031977,  // WekaFS
      0xBEEFDEAD,  // StorNext
      0xA501FCF5,  // VxFS
      0xFF534D42,  // CIFS
      0xFE534D42,  // SMB 2 and 3
      0x0000517B,  // SMB 1
      0x01021997,  // 9P, as in WSL
      0x5346414F,  // OpenAFS
      0x6B414653,  // the kernel's AFS
      0x7461636F,  // OCFS2
      0x01161970,  // GFS2
      0x65735546,  // FUSE: sshfs, GlusterFS, object stores
  };
  struct statfs system {};
  if (::statfs(folder.c_str(), &system) != 0)
    return folder.has_relative_path() && is_on_network_file_system(folder.parent_path());
  return std::ranges::find(kShared, static_cast<std::uint32_t>(system.f_type)) != kShared.end();
}

int find_free_port() {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(socket.get(), generic, size) != 0 || ::getsockname(socket.get(), generic, &size) != 0) {
    throw_system_error("cannot find a free port for ${port}");
  }
  return ntohs(address.sin_port);
}

}  // namespace sweep
