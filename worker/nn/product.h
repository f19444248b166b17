#pragma once

#include <functional>
#include <span>

#include "worker/nn/matrix.h"

namespace worker {

// Builds the kernels for this processor, which the first product would otherwise stop to do.
void prepare_products();

// out = left × right, row by row.
void multiply(const Matrix& left, const Matrix& right, float* out);

// Hands left × right to `consume` a few rows at a time, while they are still in the processor's cache.
// `offset` is where they start in the whole product. Calls may come from several threads at once.
void multiply_in_pieces(const Matrix& left, const Matrix& right,
                        const std::function<void(std::size_t offset, std::span<const float> piece)>& consume);

}  // namespace worker
