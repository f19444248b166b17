#include "orchestrator/exec/local/provenance.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sha2.h>
#include <sys/stat.h>

#include <array>
#include <chrono>
#include <memory>

#include "orchestrator/base/text.h"
#include "orchestrator/config/notebook.h"

namespace sweep {
namespace {

std::string first_line(const fs::path& file) {
  const std::string text = try_read_file(file, 4096).value_or("");
  return std::string(trim(split(text, '\n').front()));
}

// In a linked work tree or a submodule, .git is a file that names the real folder.
std::optional<fs::path> find_git_folder(fs::path folder) {
  constexpr std::string_view kLink = "gitdir: ";
  for (std::error_code ignored;; folder = folder.parent_path()) {
    const auto status = fs::status(folder / ".git", ignored);
    if (fs::is_directory(status)) return folder / ".git";
    if (fs::is_regular_file(status)) {
      const std::string link = first_line(folder / ".git");
      return link.starts_with(kLink) ? std::optional(folder / link.substr(kLink.size())) : std::nullopt;
    }
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

std::string resolve_branch(const fs::path& git, const std::string& branch) {
  const fs::path shared = git / first_line(git / "commondir");
  if (std::string loose = first_line(shared / branch); !loose.empty()) return loose;
  const std::string packed = try_read_file(shared / "packed-refs", 64 << 20).value_or("");
  const auto end = packed.find(" " + branch + "\n");
  if (end == std::string::npos) return "";
  const auto start = packed.rfind('\n', end) + 1;
  return packed.substr(start, end - start);
}

std::optional<std::string> sha256(const fs::path& path) {
  if (is_notebook(path.string())) {
    const Notebook notebook = read_notebook(path);
    return notebook.problem.empty() ? std::optional(sha256_of(notebook.code)) : std::nullopt;
  }
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digits{};
  if (::SHA256File(path.c_str(), digits.data()) == nullptr) return std::nullopt;
  return digits.data();
}

}  // namespace

std::string sha256_of(std::string_view bytes) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digits{};
  return ::SHA256Data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), digits.data());
}

std::optional<std::string> GitHead::current() {
  constexpr std::string_view kBranch = "ref: ";
  // The search visits every parent folder, and a repository seldom appears or moves.
  constexpr Seconds kSearchInterval = 1;
  if (const Seconds now = monotonic_seconds(); !searched_at_ || now > *searched_at_ + kSearchInterval) {
    git_folder_ = find_git_folder(folder_);
    searched_at_ = now;
  }
  const auto& git = git_folder_;
  if (!git) return std::nullopt;
  std::string head = first_line(*git / "HEAD");
  if (head.starts_with(kBranch)) head = resolve_branch(*git, head.substr(kBranch.size()));
  const bool is_commit = head.size() >= 40 && head.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_commit ? std::optional(head) : std::nullopt;
}

std::optional<std::string> ScriptChangeDetector::check(const std::optional<std::string>& hash) {
  if (!hash || std::exchange(last_hash_, hash).value_or(*hash) == hash) return std::nullopt;
  return name_ +
         " has changed since earlier trials ran, so their results may not compare; the attempts view has "
         "each one's script_hash";
}

std::optional<std::string> FileHash::current() {
  struct stat status {};
  if (!file_ || ::stat(file_->c_str(), &status) != 0) return std::nullopt;
  const std::string version = fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                                          status.st_ctim.tv_nsec);
  if (version != hashed_version_) hash_ = sha256(*file_);
  // A file written within the last tick of its file system's clock can change again and keep its timestamp.
  const Seconds tick = status.st_ctim.tv_nsec == 0 ? 2 : 0.02;
  const Seconds now =
      std::chrono::duration<Seconds>(std::chrono::system_clock::now().time_since_epoch()).count();
  const Seconds changed_at =
      static_cast<Seconds>(status.st_ctim.tv_sec) + static_cast<Seconds>(status.st_ctim.tv_nsec) * 1e-9;
  hashed_version_ = std::abs(now - changed_at) > tick ? version : "";
  return hash_;
}

}  // namespace sweep
