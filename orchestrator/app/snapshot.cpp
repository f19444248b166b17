#include "orchestrator/app/snapshot.h"

#include <fmt/format.h>

#include <set>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/scratch_folder.h"
#include "orchestrator/config/notebook.h"
#include "orchestrator/exec/local/provenance.h"
#include "orchestrator/model/layout.h"
#include "orchestrator/platform/background_command.h"

namespace sweep {
namespace {

// A script that is not Python is started from the copy, and may look for its data beside itself.
void link_other_entries(const CodeFiles& code, const fs::path& copy, const fs::path& sweep_folder) {
  constexpr int kMaxLinks = 1000;  // in one folder
  std::set<fs::path> folders = {""};
  for (const fs::path& file : code.files) {
    for (fs::path folder = file.parent_path(); folders.insert(folder).second;) folder = folder.parent_path();
  }
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    int links = 0;
    for (const auto& entry : fs::directory_iterator(code.root / folder, ignored)) {
      const bool holds_the_copy = sweep_folder.string().starts_with((entry.path() / "").string());
      if (!holds_the_copy && ++links <= kMaxLinks)
        fs::create_symlink(entry.path(), copy / folder / entry.path().filename(), ignored);
    }
  }
}

std::optional<std::string> read_for_copy(const fs::path& file, const Program& program) {
  if (!program.runs_notebook || file != program.script) return try_read_file(file, kMaxCodeBytes);
  Notebook notebook = read_notebook(file);
  if (!notebook.problem.empty()) throw UsageError(printable(file.string()) + notebook.problem);
  return std::move(notebook.copy);
}

}  // namespace

void take_snapshot(const CodeFiles& code, const fs::path& sweep_folder, LoadedSweep& sweep) {
  const fs::path snapshots = snapshots_folder(sweep_folder);
  make_folders(snapshots);
  // The copy gets its name only when it is whole.
  const ScratchFolder scratch(snapshots);
  const fs::path copy = scratch.path() / "copy";
  make_folders(copy);
  std::string contents;
  for (const fs::path& file : code.files) {
    const auto bytes = read_for_copy(code.root / file, sweep.program);
    if (!bytes) continue;  // a trial could not read it either
    make_folders((copy / file).parent_path());
    write_file(copy / file, *bytes);
    std::error_code ignored;
    fs::permissions(copy / file, fs::status(code.root / file, ignored).permissions(), ignored);
    contents += file.string() + '\0' + sha256_of(*bytes);
  }
  const auto& script = sweep.program.script;
  const bool needs_links =
      script && !sweep.program.is_python() && fs::exists(copy / script->lexically_relative(code.root));
  if (needs_links) link_other_entries(code, copy, sweep_folder);

  const fs::path folder = snapshots / sha256_of(contents).substr(0, 12);
  std::error_code error;
  fs::rename(copy, folder, error);
  if (!fs::is_directory(folder)) throw_system_error("cannot make " + folder.string(), error.value());
  if (needs_links && error) link_other_entries(code, folder, sweep_folder);

  SweepSource source = sweep.spec.source;
  source.snapshot = {folder, sweep.spec.workdir.lexically_relative(code.root)};
  const std::string name = sweep.spec.name;
  sweep = load_sweep(source, Purpose::kRun);
  sweep.spec.name = name;
}

void require_snapshot(const SweepSpec& spec) {
  const fs::path& folder = spec.source.snapshot.folder;
  if (folder.empty() || fs::is_directory(folder)) return;
  throw EnvironmentError(
      fmt::format("the sweep's copy of its code, {}, is gone. Put it back, or go on with today's "
                  "code: sweep run {}",
                  printable(folder.string()), shell_word(spec.source.path.string())));
}

std::optional<std::string> uncommitted_diff(const fs::path& folder) {
  constexpr Seconds kTimeout = 10;
  constexpr std::size_t kMaxDiffBytes = 1 << 20;
  const auto git = find_executable("git", environment_variable("PATH").value_or(""), folder);
  if (!git || !GitHead(folder).current()) return std::nullopt;
  EventLoop loop;
  std::optional<std::string> diff;
  // Unlike `git diff`, this never writes to the repository.
  const auto command = start_command(
      loop, {.executable = *git, .arguments = {"git", "diff-index", "--patch", "HEAD", "--"}, .cwd = folder},
      kTimeout, [&](const CommandResult& result) {
        if (result.code == 0) diff = result.output.substr(0, kMaxDiffBytes);
        if (diff && result.output.size() > kMaxDiffBytes) *diff += "\n[cut at 1 MiB]\n";
        loop.quit();
      });
  loop.run();
  return diff;
}

}  // namespace sweep
