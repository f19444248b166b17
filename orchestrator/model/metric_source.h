#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sweep {

// Where a figure came from. The database stores these numbers, and its table `source_name` has their names.
enum class MetricSource : std::uint8_t {
  kOutput = 0,  // free text
  kFile = 1,
  kWandb = 10,
  kTensorboard = 11,
  kMlflow = 12,
  kKeras = 20,
  kLightning = 21,
  kTransformers = 22,
  kLine = 100,  // `@sweep {...}`
};

// The sources that `capture` can name.
inline constexpr std::array kCapturedLibraries = {MetricSource::kWandb,     MetricSource::kTensorboard,
                                                  MetricSource::kMlflow,    MetricSource::kKeras,
                                                  MetricSource::kLightning, MetricSource::kTransformers};

std::string_view name_of(MetricSource source);
std::optional<MetricSource> library_named(std::string_view name);

constexpr bool is_library(MetricSource source) {
  return source > MetricSource::kFile && source < MetricSource::kLine;
}

// Whether the library runs the training loop itself, and so knows its epochs.
constexpr bool is_framework(MetricSource source) {
  return source >= MetricSource::kKeras && source < MetricSource::kLine;
}

// Whether the first source's value replaces the second's, for one name. No library outranks another.
constexpr bool outranks(MetricSource first, MetricSource second) {
  return first > second && !(is_library(first) && is_library(second));
}

}  // namespace sweep
