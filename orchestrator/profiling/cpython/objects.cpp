#include "orchestrator/profiling/cpython/objects.h"

#include <utf8proc.h>

#include <algorithm>

namespace sweep::cpython {
namespace {

// Of a type.
constexpr Offset kTypeName = 24;
constexpr Offset kInstanceSize = 32;
constexpr Offset kTypeFlags = 168;
constexpr Offset kDictionaryOffset = 288;
constexpr std::uint64_t kHasInlineValues = 1 << 2;
constexpr std::uint64_t kHasManagedDictionary = 1 << 4;

// The header that the values of a split dictionary have from 3.13.
constexpr Offset kValuesHeader = 8;

Offset words(std::int64_t count) {
  return static_cast<Offset>(count) * sizeof(Address);
}

}  // namespace

std::uint64_t Objects::flags_of(Address object) {
  return memory_.read<std::uint64_t>(type_of(object) + kTypeFlags);
}

std::string Objects::type_name(Address object) {
  constexpr std::size_t kMaxName = 60;
  return memory_.c_string(memory_.pointer(type_of(object) + kTypeName), kMaxName);
}

Kind Objects::kind_of(Address object) {
  using enum Kind;
  const std::uint64_t flags = flags_of(object);
  for (const auto& [bit, kind] : {std::pair(24, kNumber),
                                  {25, kList},
                                  {26, kTuple},
                                  {27, kBytes},
                                  {28, kText},
                                  {29, kDictionary},
                                  {31, kClass}}) {
    if ((flags >> bit & 1) != 0) return kind;
  }
  return kOther;
}

std::string Objects::text(Address string) {
  constexpr std::int64_t kMaxLetters = 4096;
  constexpr Offset kState = 32;
  if (kind_of(string) != Kind::kText) return "";
  const auto state = memory_.read<std::uint8_t>(string + kState);
  const std::size_t width = state >> 2 & 7;
  const bool is_compact = (state >> 5 & 1) != 0;
  const bool is_ascii = (state >> 6 & 1) != 0;
  if (!is_compact || width > 4) return "";
  const auto count = static_cast<std::size_t>(std::clamp<std::int64_t>(length(string), 0, kMaxLetters));
  if (is_ascii) return memory_.bytes(string + (layout_.minor >= 12 ? 40 : 48), count);

  const std::string units = memory_.bytes(string + (layout_.minor >= 12 ? 56 : 72), count * width);
  std::string encoded;
  for (std::size_t at = 0; at < units.size(); at += width) {
    utf8proc_int32_t letter = 0;
    units.copy(reinterpret_cast<char*>(&letter), width, at);
    std::array<utf8proc_uint8_t, 4> buffer{};
    encoded.append(buffer.begin(), buffer.begin() + utf8proc_encode_char(letter, buffer.data()));
  }
  return encoded;
}

std::string Objects::bytes(Address object) {
  constexpr std::int64_t kMaxBytes = 1 << 20;
  constexpr Offset kContents = 32;
  if (kind_of(object) != Kind::kBytes) return "";
  return memory_.bytes(object + kContents,
                       static_cast<std::size_t>(std::clamp<std::int64_t>(length(object), 0, kMaxBytes)));
}

Address Objects::item(Address list_or_tuple, std::int64_t index) {
  if (index < 0 || index >= length(list_or_tuple)) return 0;
  const Address items = kind_of(list_or_tuple) == Kind::kList
                            ? memory_.pointer(list_or_tuple + kListItems)
                            : list_or_tuple + (layout_.minor >= 14 ? 32 : 24);
  return memory_.pointer(items + words(index));
}

// The table has a header, a hash index, and then its entries in the order of their insertion.
std::vector<Entry> Objects::entries_of(Address keys, Address values, std::int64_t limit) {
  constexpr std::int64_t kMaxEntries = std::int64_t{1} << 32;
  const bool is_new = layout_.minor >= 11;
  Address start = 0;
  if (is_new) {
    start = keys + 32 + (Offset{1} << (memory_.read<std::uint8_t>(keys + 9) & 63));
  } else {
    const auto slots = memory_.read<std::uint64_t>(keys + 8);
    start = keys + 40 + slots * (slots <= 0xff ? 1 : slots <= 0xffff ? 2 : 4);
  }
  const bool has_hashes = !is_new || memory_.read<std::uint8_t>(keys + 10) == 0;
  const auto count =
      std::clamp<std::int64_t>(memory_.read<std::int64_t>(keys + (is_new ? 24 : 32)), 0, kMaxEntries);
  std::vector<Entry> found;
  for (std::int64_t i = std::max<std::int64_t>(0, count - limit); i < count; ++i) {
    const Address key = start + words(has_hashes ? 3 * i + 1 : 2 * i);
    const Entry entry{memory_.pointer(key),
                      memory_.pointer(values == 0 ? key + words(1) : values + words(i))};
    if (entry.key != 0 && entry.value != 0) found.push_back(entry);
  }
  return found;
}

std::vector<Entry> Objects::entries(Address dictionary, std::int64_t limit) {
  constexpr Offset kKeys = 32;
  constexpr Offset kValues = 40;
  if (kind_of(dictionary) != Kind::kDictionary) return {};
  const Address values = memory_.pointer(dictionary + kValues);
  return entries_of(memory_.pointer(dictionary + kKeys),
                    values != 0 && layout_.minor >= 13 ? values + kValuesHeader : values, limit);
}

std::vector<Entry> Objects::attributes(Address object, std::int64_t limit) {
  const Address type = type_of(object);
  const std::uint64_t flags = flags_of(object);
  if (layout_.minor < 11 || (flags & kHasManagedDictionary) == 0) {
    const auto offset = memory_.read<std::int64_t>(type + kDictionaryOffset);
    return offset > 0 ? entries(memory_.pointer(object + static_cast<Offset>(offset)), limit)
                      : std::vector<Entry>();
  }
  // A managed dictionary lies before the object. Until something asks for it, there are only its values.
  const Address dictionary = memory_.pointer(object - words(3));
  if (dictionary != 0 && dictionary % 2 == 0) return entries(dictionary, limit);
  Address values = 0;
  if (layout_.minor == 11) {
    values = memory_.pointer(object - words(4));
  } else if (layout_.minor == 12) {
    values = dictionary == 0 ? 0 : dictionary + 1;
  } else if ((flags & kHasInlineValues) != 0) {
    values = object + memory_.read<Offset>(type + kInstanceSize) + kValuesHeader;
  }
  return values == 0 ? std::vector<Entry>()
                     : entries_of(memory_.pointer(type + layout_.shared_keys), values, limit);
}

Address Objects::find(const std::vector<Entry>& entries, std::string_view key) {
  for (const Entry& entry : entries) {
    if (length(entry.key) == std::ssize(key) && text(entry.key) == key) return entry.value;
  }
  return 0;
}

}  // namespace sweep::cpython
