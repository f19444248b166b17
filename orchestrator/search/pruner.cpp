#include "orchestrator/search/pruner.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"

namespace sweep {
namespace {

// Holds the settings that every rule needs.
class ConfiguredPruner : public Pruner {
 public:
  ConfiguredPruner(EarlyStopping settings, Objective objective)
      : settings_(std::move(settings)), objective_(std::move(objective)) {}

 protected:
  std::string format_loss(double loss) const {
    return std::isinf(loss) ? "not finite" : format_number(as_loss(objective_.goal, loss));
  }

  EarlyStopping settings_;
  Objective objective_;
};

// W&B's hyperband, which is asynchronous successive halving: a trial continues only while it is among the
// best 1/eta at the latest band that it has reached.
class HyperbandPruner : public ConfiguredPruner {
 public:
  using ConfiguredPruner::ConfiguredPruner;

  std::optional<double> value_to_compare(const Losses& losses) const override {
    return std::ranges::binary_search(settings_.bands, losses.steps) ? std::optional(losses.latest)
                                                                     : std::nullopt;
  }

  std::optional<std::string> reason_to_prune(const Losses& losses, const PeerValues& peers) const override {
    const auto after = std::ranges::upper_bound(settings_.bands, losses.steps);
    if (after == settings_.bands.begin()) return std::nullopt;
    const std::int64_t band = *(after - 1);
    const std::vector<double>& values = peers.at(band);
    const auto rank = static_cast<std::size_t>(1 / settings_.eta * static_cast<double>(values.size()));
    const double threshold = values[std::min(rank, values.size() - 1)];
    const double own = settings_.is_strict ? losses.last_compared : losses.best;
    if (own <= threshold) return std::nullopt;
    return fmt::format("its {} was {}, and it needed {} or better by epoch {}", objective_.name,
                       format_loss(own), format_loss(threshold), band);
  }
};

// Prunes a trial whose best loss so far is worse than the median of the other trials' at the same step.
class MedianPruner : public ConfiguredPruner {
 public:
  using ConfiguredPruner::ConfiguredPruner;

  std::optional<double> value_to_compare(const Losses& losses) const override {
    // Compare at every step at first, and later at every few, or a week of steps would fill the memory.
    const auto stride =
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(losses.steps / 128 + 1)));
    if (losses.steps < settings_.first_step || losses.steps % stride != 0) return std::nullopt;
    return losses.best;
  }

  std::optional<std::string> reason_to_prune(const Losses& losses, const PeerValues& peers) const override {
    const auto own = value_to_compare(losses);
    if (!own) return std::nullopt;
    const std::vector<double>& values = peers.at(losses.steps);
    const std::size_t others = values.size() - 1;
    if (static_cast<std::int64_t>(others) < settings_.min_trials) return std::nullopt;
    const auto own_rank = static_cast<std::size_t>(std::ranges::lower_bound(values, *own) - values.begin());
    const auto other = [&](std::size_t rank) { return values[rank < own_rank ? rank : rank + 1]; };
    const double middle = other((others - 1) / 2) / 2 + other(others / 2) / 2;
    if (*own <= middle) return std::nullopt;
    return fmt::format("its best {} was {}, against a median of {}", objective_.name, format_loss(*own),
                       format_loss(middle));
  }
};

// Prunes a trial that has stopped improving. It does not look at other trials.
class PatiencePruner : public ConfiguredPruner {
 public:
  using ConfiguredPruner::ConfiguredPruner;

  std::optional<double> value_to_compare(const Losses&) const override { return std::nullopt; }

  std::optional<std::string> reason_to_prune(const Losses& losses, const PeerValues&) const override {
    if (losses.steps < settings_.first_step || losses.steps_since_improvement < settings_.patience)
      return std::nullopt;
    return fmt::format("its {} had not improved on {} for {}", objective_.name,
                       format_loss(losses.last_improvement),
                       count_with_noun(losses.steps_since_improvement, "epoch"));
  }
};

}  // namespace

void Losses::add(double loss, double min_delta) {
  ++steps;
  latest = loss;
  best = std::min(best, loss);
  steps_since_improvement = loss < last_improvement - min_delta ? 0 : steps_since_improvement + 1;
  if (steps_since_improvement == 0) last_improvement = loss;
}

std::unique_ptr<Pruner> make_pruner(const EarlyStopping& settings, const Objective& objective) {
  if (settings.rule == EarlyStopping::Rule::kHyperband)
    return std::make_unique<HyperbandPruner>(settings, objective);
  if (settings.rule == EarlyStopping::Rule::kMedian)
    return std::make_unique<MedianPruner>(settings, objective);
  return std::make_unique<PatiencePruner>(settings, objective);
}

}  // namespace sweep
