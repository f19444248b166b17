#include "orchestrator/analysis/pareto.h"

#include <algorithm>
#include <numeric>

namespace sweep {

std::vector<std::size_t> pareto_front(const std::vector<std::vector<double>>& rows) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return rows[a] < rows[b]; });
  // In this order, only an earlier row can beat a later one; with two columns, the latest on the front does
  // if any does.
  std::vector<std::size_t> front;
  for (const std::size_t row : order) {
    const auto beats_it = [&](std::size_t other) {
      return std::ranges::equal(rows[other], rows[row], std::less_equal()) && rows[other] != rows[row];
    };
    const auto rivals_end = rows[row].size() == 2 && !front.empty() ? front.rbegin() + 1 : front.rend();
    if (std::none_of(front.rbegin(), rivals_end, beats_it)) front.push_back(row);
  }
  return front;
}

}  // namespace sweep
