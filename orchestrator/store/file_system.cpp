#include "orchestrator/store/file_system.h"

#include <fmt/format.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <set>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/model/layout.h"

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

std::optional<fs::path> set_unknown_folders_aside(const fs::path& sweep_folder, std::int64_t first_unknown) {
  std::optional<fs::path> aside;
  if (first_unknown > 0 && !fs::exists(trial_folder(sweep_folder, first_unknown))) return aside;
  // Highest first, so that the test above still finds the rest if we are killed halfway.
  std::set<std::int64_t, std::greater<>> unknown;
  for (const auto& entry : fs::directory_iterator(sweep_folder)) {
    const auto number = parse_integer(entry.path().filename().string());
    if (number >= first_unknown && entry.path() == trial_folder(sweep_folder, *number))
      unknown.insert(*number);
  }
  for (const std::int64_t number : unknown) {
    const fs::path folder = trial_folder(sweep_folder, number);
    int copy = 0;
    do {
      aside = fmt::format("{}.old-{}", folder.string(), ++copy);
    } while (fs::exists(*aside));
    fs::rename(folder, *aside);
  }
  return aside;
}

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

}  // namespace sweep
