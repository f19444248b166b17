#pragma once

#include <cstddef>
#include <vector>

namespace sweep {

// The indices of the rows that no other row dominates, where lower is better in every column. They are in the
// lexicographic order of their rows.
std::vector<std::size_t> pareto_front(const std::vector<std::vector<double>>& rows);

}  // namespace sweep
