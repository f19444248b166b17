#pragma once

#include <cstdlib>
#include <numeric>

#include "worker/base/error.h"
#include "worker/data/dataset.h"

namespace worker {

// Checks that a table which `read` accepts is safe to train on. Rejecting the input is fine too.
inline void check_table(const auto& read) try {
  const Table table = unpack(read());
  std::vector<std::uint32_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  const Dataset data(table, {rows}, "");
  std::vector<float> inputs(data.input_count());
  for (const std::uint32_t& row : rows) {
    float target = 0;
    data.gather({&row, 1}, inputs.data(), &target);
    if (data.has_classes() && !(target >= 0 && target < static_cast<float>(data.output_count())))
      std::abort();
  }
} catch (const InputError&) {
  return;
}

}  // namespace worker
