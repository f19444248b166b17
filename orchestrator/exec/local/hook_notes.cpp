#include "orchestrator/exec/local/hook_notes.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {

fs::path hook_notes_path(const fs::path& trial_folder, int attempt) {
  return trial_folder / fmt::format(".attempt-{}.notes", attempt);
}

void take_hook_notes(const fs::path& file, const fs::path& workdir, Exit& exit) {
  constexpr std::size_t kHashDigits = 64;
  constexpr std::size_t kMaxDeliveries = 20;
  const auto text = try_read_file(file);
  if (!text) return;
  std::vector<std::string_view> lines = split(*text, '\n');
  lines.pop_back();  // empty, or cut short
  for (const std::string_view line : lines) {
    if (line.starts_with("file ") && line.size() > kHashDigits + 6) {
      add_code_hash(line.substr(kHashDigits + 6), printable(line.substr(5, kHashDigits)), workdir, exit);
    } else if (line.starts_with("got ") && exit.deliveries.size() < kMaxDeliveries &&
               std::ranges::count(exit.deliveries, printable(line.substr(4))) == 0) {
      exit.deliveries.push_back(printable(line.substr(4)));
    }
  }
  std::error_code ignored;
  fs::remove(file, ignored);
}

std::string noted_cell_name(const fs::path& notes, const std::string& file) {
  const std::string start = fmt::format("cell {}\t", file);
  const std::string text = try_read_file(notes).value_or("");
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(start)) return std::string(line.substr(start.size()));
  }
  return "";
}

std::optional<std::string> unread_config_warning(const LoadedSweep& sweep, const Exit& exit) {
  const auto& [spec, program, warnings] = sweep;
  if (!spec.config_file || std::ranges::count(exit.deliveries, "its copy of config_file") > 0)
    return std::nullopt;
  const auto passes_copy = [](const std::string& word) {
    return word.find("${config_file}") != std::string::npos;
  };
  const bool ran_python =
      program.runs_notebook ||
      std::ranges::any_of(exit.code_hashes, [](const Field& file) { return file.name.ends_with(".py"); });
  const bool is_passed =
      std::ranges::any_of(spec.command, passes_copy) ||
      std::ranges::any_of(spec.env, [&](const auto& each) { return passes_copy(each.second); });
  if (!ran_python || is_passed) return std::nullopt;
  return fmt::format(
      "it never opened {}, so it did not get the values in it; name the file that it reads in 'config_file', "
      "or "
      "pass ${{config_file}} in 'command'",
      printable(spec.config_file->path.filename().string()));
}

void add_code_hash(const fs::path& file, const std::string& hash, const fs::path& workdir, Exit& exit) {
  constexpr std::size_t kMaxFiles = 2000;
  const std::string relative = file.lexically_relative(workdir);
  const std::string name = printable(relative.starts_with("../../") ? file.string() : relative);
  const auto place = std::ranges::lower_bound(exit.code_hashes, name, {}, &Field::name);
  if ((place == exit.code_hashes.end() || place->name != name) && exit.code_hashes.size() < kMaxFiles)
    exit.code_hashes.insert(place, {name, hash});
}

}  // namespace sweep
