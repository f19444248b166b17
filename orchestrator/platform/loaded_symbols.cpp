#include "orchestrator/platform/loaded_symbols.h"

#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "orchestrator/base/file.h"
#include "orchestrator/base/text.h"

namespace sweep {
namespace {

template <typename Entry>
std::vector<Entry> read_elf_table(const Descriptor& file, std::uint64_t offset, std::uint64_t count) {
  constexpr std::uint64_t kMaxBytes = 16 << 20;
  const std::string bytes = read_at(file, static_cast<std::int64_t>(offset),
                                    std::min(count, kMaxBytes / sizeof(Entry)) * sizeof(Entry));
  std::vector<Entry> entries(bytes.size() / sizeof(Entry));
  bytes.copy(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(Entry));
  return entries;
}

struct MappedFile {
  Address start = 0;
  std::string identity;
  std::string path;
};

// A line of /proc/PID/maps is "START-END PERMISSIONS OFFSET DEVICE INODE   PATH".
MappedFile first_mapping(std::string_view maps, const std::function<bool(std::string_view)>& is_wanted) {
  for (const std::string_view line : split(maps, '\n')) {
    const std::size_t slash = line.find('/');
    if (slash == std::string_view::npos || !is_wanted(line.substr(slash))) continue;
    const std::vector<std::string_view> words = split(line.substr(0, slash), ' ');
    if (words.size() < 5 || words[2].find_first_not_of('0') != std::string_view::npos) continue;
    return {std::strtoull(std::string(words[0]).c_str(), nullptr, 16),
            fmt::format("{} {}", words[3], words[4]), std::string(line.substr(slash))};
  }
  return {};
}

}  // namespace

SymbolFinder::Symbols SymbolFinder::read_symbols(const std::string& file) const {
  const Descriptor elf = try_open(file, O_RDONLY);
  const auto headers = read_elf_table<Elf64_Ehdr>(elf, 0, 1);
  if (headers.empty() || std::memcmp(headers[0].e_ident, ELFMAG, SELFMAG) != 0 ||
      headers[0].e_ident[EI_CLASS] != ELFCLASS64)
    return {};
  const auto segments = read_elf_table<Elf64_Phdr>(elf, headers[0].e_phoff, headers[0].e_phnum);
  const auto sections = read_elf_table<Elf64_Shdr>(elf, headers[0].e_shoff, headers[0].e_shnum);
  const auto first = std::ranges::find(segments, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  if (first == segments.end() || table == sections.end() || table->sh_link >= sections.size()) return {};

  auto names =
      read_elf_table<char>(elf, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  names.push_back('\0');
  Symbols found;
  for (const Elf64_Sym& symbol :
       read_elf_table<Elf64_Sym>(elf, table->sh_offset, table->sh_size / sizeof(Elf64_Sym))) {
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_name >= names.size()) continue;
    const auto name = std::ranges::find(wanted_, std::string_view(&names[symbol.st_name]));
    if (name != wanted_.end()) found[*name] = symbol.st_value - (first->p_vaddr - first->p_offset);
  }
  return found;
}

SymbolFinder::Symbols SymbolFinder::find(pid_t pid, std::string_view library) {
  constexpr std::size_t kMaxMapsBytes = 16 << 20;
  const std::string folder = fmt::format("/proc/{}/", pid);
  const std::string maps = try_read_file(folder + "maps", kMaxMapsBytes).value_or("");
  const auto symbols_in = [&](const MappedFile& mapped, const std::string& file) {
    if (mapped.path.empty()) return Symbols();
    const auto [entry, is_new] = by_file_.try_emplace(mapped.identity);
    if (is_new) entry->second = read_symbols(file);
    Symbols symbols = entry->second;
    for (auto& [name, address] : symbols) address += mapped.start;
    // The process may have exited before its file was read.
    if (std::error_code ignored; is_new && !fs::exists(file, ignored)) by_file_.erase(entry);
    return symbols;
  };
  // The executable comes first, because its symbols hide those of a library.
  std::error_code ignored;
  const std::string executable = fs::read_symlink(folder + "exe", ignored);
  Symbols symbols = symbols_in(first_mapping(maps, [&](std::string_view path) { return path == executable; }),
                               folder + "exe");
  const MappedFile shared = first_mapping(maps, [&](std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return name.starts_with(library) && name.size() > library.size();
  });
  // Through `root`, since the process may be in a container.
  symbols.merge(symbols_in(shared, folder + "root" + shared.path));
  return symbols;
}

}  // namespace sweep
