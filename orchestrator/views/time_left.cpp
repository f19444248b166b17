#include "orchestrator/views/time_left.h"

#include <algorithm>
#include <numeric>

namespace sweep {

void TimeLeft::add_finished(Seconds duration) {
  constexpr std::size_t kWindow = 100;
  latest_.push_back(duration);
  if (latest_.size() > kWindow) latest_.pop_front();
}

std::optional<Seconds> TimeLeft::estimate(std::int64_t unfinished, Seconds spent, int jobs) const {
  if (latest_.empty() || unfinished <= 0) return std::nullopt;
  const Seconds mean =
      std::accumulate(latest_.begin(), latest_.end(), 0.0) / static_cast<double>(latest_.size());
  const auto parallel_trials = static_cast<double>(std::min<std::int64_t>(jobs, unfinished));
  return (mean * static_cast<double>(unfinished) - std::min(spent, mean * parallel_trials)) / parallel_trials;
}

}  // namespace sweep
