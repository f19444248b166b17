#include "orchestrator/search/auto_pruner.h"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/base/random.h"
#include "orchestrator/search/milestones.h"

namespace sweep {
namespace {

constexpr double kShareKept = 1.0 / 3;
constexpr std::int64_t kLengthOverFirstCheck = 32;
constexpr std::uint64_t kSecondLookInterval = 4;  // one trial in this many passes the first check regardless
constexpr double kMaxIntervalsProjected = 10;

// Its lowest loss by that milestone. A trial that ended before it has only its final one.
double best_by(const Losses& losses, std::size_t milestone) {
  return milestone < losses.compared.size() ? losses.compared[milestone].second : losses.best;
}

double loss_at_same_point(const CompletedTrial& leader, const Losses& losses) {
  return best_by(leader.losses, losses.compared.size() - 1);
}

// Such a trial may start badly or stall, but so did the leader. With one seed, trials are even identical
// until a parameter such as a schedule's takes effect. Only to match a leader that never improved again
// proves nothing.
bool keeps_up_with(const CompletedTrial& leader, const Losses& losses) {
  const double then = loss_at_same_point(leader, losses);
  return losses.best < then || (losses.best == then && leader.loss < then);
}

// Only completed trials tell how long a trial is, and what a good one looks like. A short one may have ended
// early.
bool is_length_known(const Losses& losses, const Peers& peers) {
  constexpr std::int64_t kTrustedLength = 30;
  constexpr std::int64_t kTrustedCount = 3;
  return !peers.leaders.empty() && losses.planned_length <= peers.longest &&
         (peers.longest >= kTrustedLength || peers.completed >= kTrustedCount || losses.planned_length > 0);
}

// Some trials pass by chance, so that slow starters are found. Once one of those leads, all like it pass.
bool deserves_second_look(const Losses& losses, const Peers& peers) {
  // By a hash, since a trial's number follows its place in the grid.
  return mix_bits(static_cast<std::uint64_t>(losses.trial)) % kSecondLookInterval == 0 ||
         std::ranges::any_of(peers.leaders, [&](const CompletedTrial& leader) {
           return losses.best < loss_at_same_point(leader, losses);
         });
}

// What a trial's latest progress says of where it may end.
class Outlook {
 public:
  // The trial must have passed at least two milestones. `length` is beyond the latest.
  Outlook(const Losses& losses, const CompletedTrial& leader, std::int64_t length) {
    const std::size_t now = losses.compared.size() - 1;
    const std::size_t before = now < 3 ? now - 1 : now - 2;
    const auto position = static_cast<double>(losses.compared[now].first);
    const auto earlier = static_cast<double>(losses.compared[before].first);
    const double gain = best_by(losses, before) - best_by(losses, now);
    gain_ = std::isnan(gain) ? 0 : gain;
    needed_ = best_by(losses, now) - leader.loss;
    doublings_left_ = std::log(static_cast<double>(length) / position) / std::log(position / earlier);
    intervals_left_ = (static_cast<double>(length) - position) / (position - earlier);
  }

  // If it gained as much again each time that its length grew by the same factor. Few curves do better.
  bool could_win_slowing_down() const { return gain_ * doublings_left_ > needed_; }
  // If it kept up its present rate, as a slow starter does for a while.
  bool could_win_at_this_rate() const {
    return gain_ * std::min(intervals_left_, kMaxIntervalsProjected) > needed_;
  }

 private:
  double gain_ = 0;
  double needed_ = 0;
  double doublings_left_ = 0;
  double intervals_left_ = 0;
};

class AutoPruner : public ConfiguredPruner {
 public:
  using ConfiguredPruner::ConfiguredPruner;

  std::int64_t next_comparison(std::int64_t position) const override {
    return std::min(next_milestone(position),
                    position < settings_.first_check ? settings_.first_check : INT64_MAX);
  }
  double value_to_compare(const Losses& losses) const override { return losses.best; }

  std::optional<std::string> reason_to_prune(const Losses& losses, const Peers& peers) const override {
    if (!losses.was_just_compared || !is_length_known(losses, peers)) return std::nullopt;
    const CompletedTrial& leader = peers.leaders.front();
    const std::int64_t first_check =
        std::max(settings_.first_check,
                 next_milestone(std::max<std::int64_t>(peers.longest / kLengthOverFirstCheck - 1, 0)));
    if (losses.position < first_check) return std::nullopt;

    // A tie counts against it, or trials on a plateau would all go on.
    const std::vector<double>& values = peers.values.at(losses.compared_at);
    const auto ahead =
        static_cast<double>(std::ranges::upper_bound(values, losses.best) - values.begin() - 1);
    if (ahead == 0 || keeps_up_with(leader, losses)) return std::nullopt;
    const bool is_in_front = ahead < kShareKept * static_cast<double>(values.size());
    if (losses.compared_at == first_check) {
      if (is_in_front || deserves_second_look(losses, peers)) return std::nullopt;
      return fmt::format("its best {} was {}, which was not in the best third at {} {}", objective_.name,
                         format_loss(losses.best), unit(), losses.position);
    }
    // A trial that is already longer than expected may be much longer.
    const Outlook outlook(losses, leader,
                          peers.longest > losses.position ? peers.longest : 2 * losses.position);
    const bool is_second_check = losses.compared_at == next_comparison(first_check);
    if ((is_in_front || outlook.could_win_at_this_rate()) &&
        (is_second_check || outlook.could_win_slowing_down()))
      return std::nullopt;
    return fmt::format("its best {} was {} at {} {}, and was improving too slowly to reach {}",
                       objective_.name, format_loss(losses.best), unit(), losses.position,
                       format_loss(leader.loss));
  }
};

}  // namespace

std::unique_ptr<Pruner> make_auto_pruner(const EarlyStopping& settings, const Objective& objective) {
  return std::make_unique<AutoPruner>(settings, objective);
}

}  // namespace sweep
