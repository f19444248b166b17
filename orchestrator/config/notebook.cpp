#include "orchestrator/config/notebook.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "orchestrator/base/error.h"
#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

using NotebookJson = nlohmann::json;

constexpr std::size_t kMaxNotebookBytes = 256 << 20;
constexpr std::size_t kMaxNotebookCodeBytes = 4 << 20;

// Jupyter writes a notebook in place, so a reader may see only its start.
bool may_be_half_saved(const fs::path& path) {
  std::error_code error;
  const auto age = fs::file_time_type::clock::now() - fs::last_write_time(path, error);
  return !error && std::chrono::abs(age) < std::chrono::seconds(1);
}

// Jupyter writes these into outputs, although JSON lacks them. A line cannot end within a string.
void replace_non_finite_numbers(std::string& text) {
  static const RE2 kNonFinite(R"((?:NaN|Infinity)(,?\r?\n))", RE2::Latin1);
  RE2::GlobalReplace(&text, kNonFinite, R"(0\1)");
}

NotebookJson parse_without_outputs(const std::string& text) {
  return NotebookJson::parse(text, [](int, NotebookJson::parse_event_t event, const NotebookJson& key) {
    return event != NotebookJson::parse_event_t::key ||
           (key != "outputs" && key != "attachments" && key != "widgets");
  });
}

std::string describe_broken_json(std::string_view text, std::size_t error_byte) {
  if (trim(text).empty()) return ": it is empty; save it again from Jupyter";
  if (text.starts_with("version https://git-lfs")) return ": it is a pointer of Git LFS; run git lfs pull";
  const std::size_t at = std::clamp<std::size_t>(error_byte, 1, text.size()) - 1;
  const auto line = std::ranges::count(text.substr(0, at), '\n') + 1;
  if (text.substr(at).starts_with("<<<<<<<"))
    return fmt::format(":{}: it has a merge conflict; resolve that, as with `nbdime mergetool`", line);
  return fmt::format(
      ":{}: {}; repair it there, restore it from .ipynb_checkpoints, or save it again from Jupyter", line,
      error_byte > text.size() ? "it is cut short" : "this is not valid JSON in UTF-8");
}

// Null if there is none.
const NotebookJson& member_at(const NotebookJson& object, const char* pointer) {
  static const NotebookJson kNull;
  const NotebookJson::json_pointer place(pointer);
  return object.contains(place) ? object.at(place) : kNull;
}

// Format 3 keeps its cells in worksheets, and calls their source `input`.
std::vector<NotebookJson> cells_of(const NotebookJson& root) {
  if (!root.contains("worksheets")) return root.at("cells").get<std::vector<NotebookJson>>();
  std::vector<NotebookJson> cells;
  for (const NotebookJson& sheet : root.at("worksheets")) {
    for (const NotebookJson& cell : sheet.at("cells")) cells.push_back(cell);
  }
  return cells;
}

std::string source_of(const NotebookJson& cell) {
  const NotebookJson& source = cell.at(cell.contains("input") ? "input" : "source");
  std::string text =
      source.is_array() ? join(source.get<std::vector<std::string>>(), "") : source.get<std::string>();
  for (std::size_t at = 0; (at = text.find("\r\n", at)) != std::string::npos;) text.erase(at, 1);
  return text;
}

// Only the tags that change what runs.
std::vector<std::string> tags_of(const NotebookJson& cell) {
  const NotebookJson& all = member_at(cell, "/metadata/tags");
  std::vector<std::string> tags;
  for (const char* tag : {"parameters", "injected-parameters", "raises-exception", "skip-execution"}) {
    if (all.is_array() && std::find(all.begin(), all.end(), tag) != all.end()) tags.emplace_back(tag);
  }
  return tags;
}

Notebook strip_notebook(const NotebookJson& root) {
  for (const char* pointer :
       {"/metadata/kernelspec/language", "/metadata/language_info/name", "/metadata/language"}) {
    const NotebookJson& language = member_at(root, pointer);
    if (!language.is_string() || language.get<std::string>().empty()) continue;
    if (lowercase(language.get<std::string>()).starts_with("python")) break;
    return {.problem = fmt::format(": its language is {}, and only Python notebooks run; export it with "
                                   "`jupyter nbconvert --to script`, and name its interpreter in 'command'",
                                   in_quotes(language.get<std::string>()))};
  }
  Notebook notebook;
  NotebookJson cells = NotebookJson::array();
  for (const NotebookJson& cell : cells_of(root)) {
    const std::vector<std::string> tags = tags_of(cell);
    const bool runs = cell.at("cell_type") == "code" && std::ranges::count(tags, "skip-execution") == 0;
    const std::string source = runs ? source_of(cell) : "";
    if (source.find_first_not_of(" \t\n") != std::string::npos)
      notebook.code += fmt::format("# %% {}\n{}\n", join(tags, " "), source);
    cells.push_back({{"cell_type", "code"},
                     {"execution_count", nullptr},
                     {"metadata", {{"tags", tags}}},
                     {"outputs", NotebookJson::array()},
                     {"source", source}});
  }
  if (notebook.code.empty()) return {.problem = ": it has no code cell to run; add one, and save it"};
  if (notebook.code.size() > kMaxNotebookCodeBytes)
    return {.problem = ": it has over 4 MiB of code; move the data in its cells to files"};
  notebook.copy = NotebookJson{
      {"cells", cells},
      {"metadata", NotebookJson::object()},
      {"nbformat", 4},
      {"nbformat_minor",
       4}}.dump(1);
  return notebook;
}

}  // namespace

std::optional<std::size_t> find_notebook_word(const SweepSpec& spec) {
  bool follows_python = false;
  for (std::size_t i = 0; i < spec.command.size(); ++i) {
    const std::string& word = spec.command[i] == "${program}" ? spec.program : spec.command[i];
    if (word.ends_with(".py")) break;
    if (word == "-X" || word == "-W") {
      ++i;  // its value
    } else if (!word.starts_with('-')) {
      if (follows_python && is_notebook(word)) return i;
      follows_python = word == "${interpreter}" || fs::path(word).filename().string().starts_with("python");
    }
  }
  return std::nullopt;
}

Notebook read_notebook(const fs::path& path) {
  constexpr int kMaxTries = 50;
  for (int tries = 1;; ++tries) {
    auto text = try_read_file(path, kMaxNotebookBytes + 1);
    if (!text) return {.problem = fmt::format(": it cannot be read: {}", system_message(errno))};
    if (text->size() > kMaxNotebookBytes)
      return {.problem =
                  ": it is over 256 MiB; clear its outputs, as with `jupyter nbconvert --clear-output`"};
    replace_non_finite_numbers(*text);
    try {
      return strip_notebook(parse_without_outputs(*text));
    } catch (const NotebookJson::parse_error& error) {
      if (error.byte <= text->size() || tries == kMaxTries || !may_be_half_saved(path))
        return {.problem = describe_broken_json(*text, error.byte)};
    } catch (const NotebookJson::exception&) {
      return {.problem = ": it is JSON, but not a notebook of format 3 or 4; save it again from Jupyter"};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace sweep
