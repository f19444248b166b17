#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace worker {

enum class Task { kAuto, kClassification, kRegression };
inline constexpr std::array<std::string_view, 3> kTaskNames{"auto", "classification", "regression"};

enum class DecimalMark { kAuto, kPoint, kComma };
inline constexpr std::array<std::string_view, 3> kDecimalMarkNames{"auto", "point", "comma"};

// How to read a CSV file. Every field is part of the cache's key.
struct CsvSpec {
  std::string target;
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  DecimalMark decimal = DecimalMark::kAuto;
  std::string encoding;  // Detected when empty.
  bool header = true;
  bool drop_incomplete = false;

  bool operator==(const CsvSpec&) const = default;
};

// Which data to load and how to split it.
struct DataSpec {
  std::string source;
  Task task = Task::kAuto;
  // A number of rows or, below 1, a fraction of them.
  std::optional<double> train_size;
  std::optional<double> validation_size;
  std::uint64_t seed = 0;
  std::optional<std::size_t> features;  // Only for generated sets.
  CsvSpec csv;
};

inline constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30U;
inline constexpr std::size_t kMaxNumbers = 250'000'000;
inline constexpr std::size_t kMaxInputs = 1'000'000;
inline constexpr std::size_t kMaxCategories = 1'000;

}  // namespace worker
