#include "orchestrator/profiling/source_files.h"

#include <re2/re2.h>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxRemembered = 20'000;

// A long path keeps its last folders.
std::string short_path(std::string path) {
  constexpr std::size_t kMaxBytes = 80;
  if (path.size() <= kMaxBytes) return path;
  const std::size_t slash = path.find('/', path.size() - kMaxBytes);
  return slash == std::string::npos ? fs::path(path).filename().string().substr(0, 2 * kMaxBytes)
                                    : "..." + path.substr(slash);
}

}  // namespace

SourceFile SourceFiles::classify(const std::string& file) const {
  using enum SourceFile::Owner;
  static const RE2 kInstalled(R"(.*/(?:site|dist)-packages/(?:[^/]+\.egg/)?((\w+).*))", RE2::Latin1);
  static const RE2 kStandard(R"((?:.*/lib(?:64)?/python3\.\d+/|<frozen )((\w+).*))", RE2::Latin1);
  static const RE2 kGenerated(R"(.*(__autograph_generated_|/torchinductor_|<eval_with_key>).*)", RE2::Latin1);
  static const RE2 kNotUsers(R"(<.*|.*/bin/[^/.]+)", RE2::Latin1);
  static const RE2 kTyped(R"(<stdin.*|<ipython-input-.*|<python-input-.*)", RE2::Latin1);
  std::string name;
  std::string library;
  if (file.starts_with(setup_.own_folder.native())) return {kCleansweep};
  if (RE2::FullMatch(file, kInstalled, &name, &library))
    return {library == "cleansweep" ? kCleansweep : kPackage, short_path(name), library};
  if (RE2::FullMatch(file, kStandard, &name, &library)) return {kPython, short_path(name), library};
  if (RE2::FullMatch(file, kGenerated, &name))
    return {kPackage, "generated code", name.starts_with("__autograph") ? "tensorflow" : "torch"};
  if (const std::string cell = setup_.cell_named(file); !cell.empty())
    return {kUser, short_path(printable(cell))};
  // Code that `exec` made, and the scripts that pip writes for a package's commands.
  const bool is_local = file.starts_with((setup_.workdir / "bin/").native());
  if (file.empty() || (RE2::FullMatch(file, kNotUsers) && !RE2::FullMatch(file, kTyped) && !is_local))
    return {kPython, short_path(printable(file))};
  const fs::path path = fs::path(file).lexically_normal();
  const std::string relative = path.is_absolute() ? path.lexically_relative(setup_.workdir) : path;
  return {kUser, short_path(printable(relative.starts_with("../../") ? path.string() : relative))};
}

const SourceFile& SourceFiles::describe(const std::string& file) {
  if (const auto known = files_.find(file); known != files_.end()) return known->second;
  if (files_.size() > kMaxRemembered) files_.clear();
  return files_[file] = classify(file);
}

std::string SourceFiles::read_sole_call(const fs::path& path, int line) const {
  static const RE2 kCall(R"(\s*(?:(?:(?:if|elif|else|while)\b[^():]*|def \w+\([^()]*\)):\s*)?)"
                         R"((?:[\w., ]+=\s*|return\s+)?(\w{1,25}(?:\.\w{1,25}){1,3})\([^()@]*\)\s*(?:#.*)?)",
                         RE2::Latin1);
  std::error_code error;
  if (!fs::is_regular_file(path, error) || fs::last_write_time(path, error) > began_) return "";
  const std::string source = try_read_file(path).value_or("");
  const std::vector<std::string_view> lines = split(source, '\n');
  if (line < 1 || line > std::ssize(lines)) return "";
  const std::string text(lines[static_cast<std::size_t>(line - 1)]);
  std::string name;
  return text.find(" for ") == std::string::npos && RE2::FullMatch(text, kCall, &name) ? name : "";
}

const std::string& SourceFiles::sole_call_on(const std::string& file, int line) {
  if (calls_.size() > kMaxRemembered) calls_.clear();
  const auto [entry, is_new] = calls_.try_emplace({file, line});
  if (is_new) entry->second = read_sole_call(setup_.workdir / file, line);
  return entry->second;
}

}  // namespace sweep
