#include "orchestrator/search/pruner.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"
#include "orchestrator/search/auto_pruner.h"

namespace sweep {
namespace {

// W&B's hyperband, which is asynchronous successive halving: a trial continues only while it is among the
// best 1/eta at the latest band that it has reached.
class HyperbandPruner : public ConfiguredPruner {
 public:
  using ConfiguredPruner::ConfiguredPruner;

  std::int64_t next_comparison(std::int64_t position) const override {
    const auto band = std::ranges::upper_bound(settings_.bands, position);
    return band == settings_.bands.end() ? INT64_MAX : *band;
  }

  std::optional<std::string> reason_to_prune(const Losses& losses, const Peers& peers) const override {
    const std::int64_t band = losses.compared_at;
    if (band == 0) return std::nullopt;
    const std::vector<double>& values = peers.values.at(band);
    const auto rank = static_cast<std::size_t>(1 / settings_.eta * static_cast<double>(values.size()));
    const double threshold = values[std::min(rank, values.size() - 1)];
    const double own = settings_.is_strict ? losses.last_compared : losses.best;
    if (own <= threshold) return std::nullopt;
    return fmt::format("its {} was {}, and it needed {} or better by {} {}", objective_.name,
                       format_loss(own), format_loss(threshold), unit(), band);
  }
};

// Prunes a trial whose best loss so far is worse than the median of the other trials' at the same position.
class MedianPruner : public ConfiguredPruner {
 public:
  using ConfiguredPruner::ConfiguredPruner;

  // Everywhere at first, and later at wider intervals, or a week of steps would fill the memory.
  std::int64_t next_comparison(std::int64_t position) const override {
    const std::int64_t next = std::max(position + 1, settings_.first_check);
    const auto stride = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(next / 128 + 1)));
    return (next + stride - 1) / stride * stride;
  }

  double value_to_compare(const Losses& losses) const override { return losses.best; }

  std::optional<std::string> reason_to_prune(const Losses& losses, const Peers& peers) const override {
    if (!losses.was_just_compared) return std::nullopt;
    const double own = losses.last_compared;
    const std::vector<double>& values = peers.values.at(losses.compared_at);
    const std::size_t others = values.size() - 1;
    if (static_cast<std::int64_t>(others) < settings_.min_trials) return std::nullopt;
    const auto own_rank = static_cast<std::size_t>(std::ranges::lower_bound(values, own) - values.begin());
    const auto other = [&](std::size_t rank) { return values[rank < own_rank ? rank : rank + 1]; };
    const double middle = other((others - 1) / 2) / 2 + other(others / 2) / 2;
    if (own <= middle) return std::nullopt;
    return fmt::format("its best {} was {}, against a median of {}", objective_.name, format_loss(own),
                       format_loss(middle));
  }
};

// Prunes a trial that has stopped improving. It does not look at other trials.
class PatiencePruner : public ConfiguredPruner {
 public:
  using ConfiguredPruner::ConfiguredPruner;

  std::optional<std::string> reason_to_prune(const Losses& losses, const Peers&) const override {
    const std::int64_t waited = losses.position - losses.improved_at;
    if (losses.position < settings_.first_check || waited < settings_.patience) return std::nullopt;
    return fmt::format("its {} had not improved on {} for {}", objective_.name,
                       format_loss(losses.last_improvement), count_with_noun(waited, unit()));
  }
};

}  // namespace

void Losses::add(std::int64_t new_position, double loss, double min_delta) {
  position = new_position;
  latest = loss;
  best = std::min(best, loss);
  if (!(loss < last_improvement - min_delta)) return;
  last_improvement = loss;
  improved_at = position;
}

std::string ConfiguredPruner::format_loss(double loss) const {
  return std::isinf(loss) ? "not finite" : format_number(as_loss(objective_.goal, loss));
}

std::unique_ptr<Pruner> make_pruner(const EarlyStopping& settings, const Objective& objective) {
  if (settings.rule == EarlyStopping::Rule::kAuto) return make_auto_pruner(settings, objective);
  if (settings.rule == EarlyStopping::Rule::kHyperband)
    return std::make_unique<HyperbandPruner>(settings, objective);
  if (settings.rule == EarlyStopping::Rule::kMedian)
    return std::make_unique<MedianPruner>(settings, objective);
  return std::make_unique<PatiencePruner>(settings, objective);
}

}  // namespace sweep
