#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace worker {

// 3 for "units3"; nothing for a name of another form.
std::optional<std::size_t> layer_of_flag(std::string_view name);

// "32", "32.0" or "3.2e1".
std::optional<std::uint64_t> to_whole_number(std::string_view text);

// Flags' values by name, read in Python's spellings. Each reader gives nothing for a flag that is absent
// or None, and throws InputError for a value that it cannot take.
class FlagValues {
 public:
  void set(const std::string& name, const std::string& value);

  // With those that are None.
  std::vector<std::string> names() const;

  std::optional<std::string> text(const std::string& name) const;
  std::optional<bool> boolean(const std::string& name) const;
  std::optional<std::uint64_t> whole(const std::string& name, std::uint64_t least, std::uint64_t most) const;
  std::optional<double> number(const std::string& name, bool (*accepts)(double),
                               std::string_view wanted) const;

  // "[a, b]", "('a', 'b')" or "a,b".
  std::vector<std::string> list(const std::string& name) const;

  // `names` are in the order of the enumeration.
  template <typename Enum>
  std::optional<Enum> choice(const std::string& name, std::span<const std::string_view> names) const {
    if (!text(name)) return std::nullopt;
    return static_cast<Enum>(choice_index(name, names));
  }

  [[noreturn]] void refuse(const std::string& name, std::string_view wanted) const;

 private:
  std::size_t choice_index(const std::string& name, std::span<const std::string_view> names) const;

  std::map<std::string, std::string> values_;
};

}  // namespace worker
