#pragma once

#include <array>
#include <string_view>

#include "worker/base/sealed_file.h"
#include "worker/data/spec.h"

namespace worker {

inline constexpr std::array<std::string_view, 3> kGeneratedSets{"spirals", "blobs", "friedman"};

// What shares and default sizes refer to; a generated set has as many rows as are asked for.
inline constexpr std::size_t kGeneratedRows = 5000;

// The first `rows` rows of the set that `spec` names, as a packed table.
SharedBytes generate(const DataSpec& spec, std::size_t rows);

}  // namespace worker
