#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace worker {

// Returns 3 for "units3", and nothing for a name of any other form.
std::optional<std::size_t> layer_of_flag(std::string_view name);

// Accepts "32", "32.0" and "3.2e1".
std::optional<std::uint64_t> parse_whole_number(std::string_view text);

// The values of the flags by name, which may be written as Python literals. Each typed getter returns nothing
// for a flag that is absent or None, and throws InputError for an invalid value.
class FlagValues {
 public:
  // Throws InputError if the flag already has a different value.
  void set(const std::string& name, const std::string& value);

  // Includes the flags that are set to None.
  std::vector<std::string> names() const;

  std::optional<std::string> text(const std::string& name) const;
  std::optional<bool> boolean(const std::string& name) const;
  std::optional<std::uint64_t> whole_number(const std::string& name, std::uint64_t min,
                                            std::uint64_t max) const;
  std::optional<double> number(const std::string& name, bool (*accepts)(double),
                               std::string_view expected) const;

  // Accepts "[a, b]", "('a', 'b')" and "a,b".
  std::vector<std::string> list(const std::string& name) const;

  // `names` must be in the order of the enumeration.
  template <typename Enum>
  std::optional<Enum> choice(const std::string& name, std::span<const std::string_view> names) const {
    if (!text(name)) return std::nullopt;
    return static_cast<Enum>(choice_index(name, names));
  }

  // Throws an InputError that says "--NAME must be EXPECTED, not 'VALUE'".
  [[noreturn]] void throw_invalid(const std::string& name, std::string_view expected) const;

 private:
  std::size_t choice_index(const std::string& name, std::span<const std::string_view> names) const;

  std::map<std::string, std::string> values_;
};

}  // namespace worker
