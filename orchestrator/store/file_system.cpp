#include "orchestrator/store/file_system.h"

#include <fmt/format.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"

namespace sweep {

fs::path resolve_database_path(const fs::path& file) {
  std::error_code error;
  fs::path path = fs::weakly_canonical(fs::absolute(file, error), error);
  if (error) throw_system_error("cannot reach " + file.string(), error.value());
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    throw UsageError(fmt::format("{} is not a file; give --db a name such as sweeps.db", file.string()));
  }
  return path;
}

fs::path sweep_folder(const fs::path& database, const std::string& sweep) {
  std::string name = sweep;
  std::ranges::replace(name, '/', '_');
  if (name != sweep || name.find_first_not_of('.') == std::string::npos)
    name += fmt::format("-{:08x}", stable_hash(sweep) >> 32);
  return fs::path(database.string() + ".d") / name;
}

fs::path trial_folder(const fs::path& sweep_folder, std::int64_t trial) {
  return sweep_folder / std::to_string(trial);
}

bool is_on_network_file_system(const fs::path& folder) {
  // The f_type of statfs(2).
  constexpr std::array<std::uint32_t, 15> kShared = {
      0x00006969,  // NFS
      0x0BD00BD0,  // Lustre
      0x47504653,  // GPFS
      0x19830326,  // BeeGFS
      0x00C36400,  // Ceph
      0xAAD7AAEA,  // PanFS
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

}  // namespace sweep
