#pragma once

#include <array>
#include <string_view>

#include "worker/base/checksummed_file.h"
#include "worker/data/spec.h"

namespace worker {

inline constexpr std::array<std::string_view, 3> kGeneratedSets{"spirals", "blobs", "friedman"};

// The row count that default and fractional train and validation sizes refer to. Larger sizes may be
// requested.
inline constexpr std::size_t kGeneratedRows = 5000;

// Generates the first `rows` rows of the set that `spec` names, as a packed Table. Throws InputError.
SharedBytes generate(const DataSpec& spec, std::size_t rows);

}  // namespace worker
