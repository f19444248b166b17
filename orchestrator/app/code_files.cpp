#include "orchestrator/app/code_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxCodeFiles = 10'000;
constexpr std::int64_t kMaxSearchedEntries = 500'000;
constexpr int kMaxFolderDepth = 32;
// A folder is taken for data once this many entries in it have shown no code.
constexpr std::int64_t kMaxEntriesWithoutCode = 5000;

bool is_source(const fs::path& path) {
  static const std::set<std::string> kEndings = {".py", ".sh",  ".bash", ".r",  ".jl",
                                                 ".js", ".lua", ".pl",   ".rb", ".m"};
  return kEndings.contains(lowercase(path.extension().string()));
}

// JSON is left out, because it holds data or results more often than settings.
bool is_settings_file(const fs::path& path) {
  static const std::set<std::string> kEndings = {".yaml", ".yml", ".toml", ".ini", ".cfg", ".gin"};
  return kEndings.contains(lowercase(path.extension().string()));
}

bool holds_no_code(const fs::path& folder) {
  static const std::set<std::string> kResults = {"checkpoints", "lightning_logs", "logs",    "mlruns",
                                                 "multirun",    "output",         "outputs", "results",
                                                 "runs",        "wandb"};
  const std::string name = folder.filename();
  std::error_code ignored;
  const auto has = [&](const char* entry) { return fs::exists(folder / entry, ignored); };
  const bool is_ours =
      name.ends_with(".d") && fs::is_regular_file(fs::path(folder).replace_extension(), ignored);
  const bool is_environment =
      name == "node_modules" || name == "site-packages" || has("pyvenv.cfg") || has("conda-meta");
  return name.starts_with('.') || name == "__pycache__" || is_ours || is_environment ||
         (kResults.contains(name) && !has("__init__.py"));
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return *path.lexically_relative(folder).begin() != "..";
}

class CodeFinder {
 public:
  explicit CodeFinder(fs::path root) : root_(std::move(root)) {}

  // Returns how many entries it looked at.
  std::int64_t search(const fs::path& folder, int depth) {
    const std::size_t found_before = files_.size();
    std::int64_t entries = 0;
    const auto is_data = [&] {
      return depth > 0 && entries >= kMaxEntriesWithoutCode && files_.size() == found_before;
    };
    std::vector<fs::path> folders;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end && !is_data();
         entry.increment(error), ++entries) {
      if (++searched_ > kMaxSearchedEntries)
        fail(fmt::format("{} files to search", format_count(kMaxSearchedEntries)), folder);
      const fs::path& path = entry->path();
      if ((is_source(path) || is_settings_file(path)) && entry->is_regular_file(error)) add(path);
      if (!entry->is_symlink(error) && entry->is_directory(error) && depth < kMaxFolderDepth)
        folders.push_back(path);
    }
    std::ranges::sort(folders);
    for (const fs::path& inner : folders) {
      // One large folder of data must not hide the code beside it.
      if (!is_data() && !holds_no_code(inner))
        entries += std::min(search(inner, depth + 1), kMaxEntriesWithoutCode / 5);
    }
    return entries;
  }

  // A notebook's copy has no outputs, and its code has a limit of its own.
  void add(const fs::path& file, bool counts_size = true) {
    std::error_code error;
    const auto size = counts_size ? static_cast<std::int64_t>(fs::file_size(file, error)) : 0;
    if (error || !is_within(file, root_) || !files_.insert(file.lexically_relative(root_)).second) return;
    bytes_ += size;
    if (bytes_ > kMaxCodeBytes) fail(format_size(kMaxCodeBytes), file);
    if (files_.size() > kMaxCodeFiles) fail(format_count(kMaxCodeFiles) + " files", file);
  }

  CodeFiles take() const { return {root_, {files_.begin(), files_.end()}}; }

 private:
  [[noreturn]] void fail(const std::string& limit, const fs::path& at) const {
    throw UsageError(
        fmt::format("the code in {} exceeds the limit of {} for 'snapshot', at {}; move what is not code "
                    "elsewhere, or remove 'snapshot' unless the executor is Ray",
                    printable(root_.string()), limit, printable(at.lexically_relative(root_).string())));
  }

  fs::path root_;
  std::set<fs::path> files_;
  std::int64_t bytes_ = 0;
  std::int64_t searched_ = 0;
};

}  // namespace

CodeFiles find_code_files(const LoadedSweep& sweep) {
  const auto& [spec, program, warnings] = sweep;
  // A program from PATH is not the user's code.
  const bool has_own_script = program.script && (is_within(*program.script, spec.workdir) ||
                                                 is_source(*program.script) || program.runs_notebook);
  fs::path root = spec.workdir;
  while (has_own_script && !is_within(*program.script, root)) root = root.parent_path();
  CodeFinder finder(root);
  finder.search(spec.workdir, 0);
  if (root != spec.workdir) finder.search(program.script->parent_path(), 0);
  if (has_own_script) finder.add(*program.script, !program.runs_notebook);
  if (spec.config_file) finder.add(spec.config_file->path);
  return finder.take();
}

}  // namespace sweep
