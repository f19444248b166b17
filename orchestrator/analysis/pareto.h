#pragma once

#include <cstddef>
#include <vector>

namespace sweep {

// The rows that no other row beats in one column while matching them in all the rest; lower is better.
// Their indices come sorted by the columns, the first foremost.
std::vector<std::size_t> pareto_front(const std::vector<std::vector<double>>& rows);

}  // namespace sweep
