#include "orchestrator/model/pareto.h"

#include <algorithm>
#include <numeric>

namespace sweep {

std::vector<std::size_t> pareto_front(const std::vector<std::vector<double>>& rows) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return rows[a] < rows[b]; });
  // In this order, a row can only be dominated by an earlier one. With two columns, it is enough to check the
  // latest row of the front.
  std::vector<std::size_t> front;
  for (const std::size_t row : order) {
    const auto dominates_row = [&](std::size_t other) {
      return std::ranges::equal(rows[other], rows[row], std::less_equal()) && rows[other] != rows[row];
    };
    const auto candidates_end = rows[row].size() == 2 && !front.empty() ? front.rbegin() + 1 : front.rend();
    if (std::none_of(front.rbegin(), candidates_end, dominates_row)) front.push_back(row);
  }
  return front;
}

}  // namespace sweep
