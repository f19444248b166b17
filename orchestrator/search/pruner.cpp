#include "orchestrator/search/pruner.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "orchestrator/base/text.h"
#include "orchestrator/base/units.h"

namespace sweep {
namespace {

class Rule : public Pruner {
 public:
  Rule(EarlyStopping settings, Objective objective)
      : settings_(std::move(settings)), objective_(std::move(objective)) {}

 protected:
  std::string figure(double loss) const {
    return std::isinf(loss) ? "not finite" : format_figure(as_loss(objective_.goal, loss));
  }

  EarlyStopping settings_;
  Objective objective_;
};

// W&B's rule, which is asynchronous successive halving.
class Hyperband : public Rule {
 public:
  using Rule::Rule;

  std::optional<double> entry_for(Losses losses) const override {
    return std::ranges::binary_search(settings_.bands, std::ssize(losses)) ? std::optional(losses.back())
                                                                           : std::nullopt;
  }

  std::optional<std::string> objection_to(Losses losses, const Field& field) const override {
    const auto after = std::ranges::upper_bound(settings_.bands, std::ssize(losses));
    if (after == settings_.bands.begin()) return std::nullopt;
    const auto band = static_cast<std::size_t>(*(after - 1));
    const std::vector<double>& entries = field.at(band);
    const auto rank = static_cast<std::size_t>(1 / settings_.eta * static_cast<double>(entries.size()));
    const double threshold = entries[std::min(rank, entries.size() - 1)];
    const double own = settings_.is_strict ? losses[band - 1] : std::ranges::min(losses);
    if (own <= threshold) return std::nullopt;
    return fmt::format("its {} was {}, and it needed {} or better by epoch {}", objective_.name, figure(own),
                       figure(threshold), band);
  }
};

class Median : public Rule {
 public:
  using Rule::Rule;

  std::optional<double> entry_for(Losses losses) const override {
    // Every step at first, and later every few: a week's steps would fill the memory.
    const std::size_t stride = std::bit_floor(losses.size() / 128 + 1);
    if (std::ssize(losses) < settings_.first_step || losses.size() % stride != 0) return std::nullopt;
    return std::ranges::min(losses);
  }

  std::optional<std::string> objection_to(Losses losses, const Field& field) const override {
    const auto own = entry_for(losses);
    if (!own) return std::nullopt;
    const std::vector<double>& entries = field.at(losses.size());
    const std::size_t others = entries.size() - 1;
    if (static_cast<std::int64_t>(others) < settings_.fewest_peers) return std::nullopt;
    const auto own_rank = static_cast<std::size_t>(std::ranges::lower_bound(entries, *own) - entries.begin());
    const auto other = [&](std::size_t rank) { return entries[rank < own_rank ? rank : rank + 1]; };
    const double middle = other((others - 1) / 2) / 2 + other(others / 2) / 2;
    if (*own <= middle) return std::nullopt;
    return fmt::format("its best {} was {}, against a median of {}", objective_.name, figure(*own),
                       figure(middle));
  }
};

class Patience : public Rule {
 public:
  using Rule::Rule;

  std::optional<double> entry_for(Losses) const override { return std::nullopt; }

  std::optional<std::string> objection_to(Losses losses, const Field&) const override {
    double best = INFINITY;
    std::int64_t since_gain = 0;
    for (const double loss : losses) {
      since_gain = loss < best - settings_.least_gain ? 0 : since_gain + 1;
      if (since_gain == 0) best = loss;
    }
    if (std::ssize(losses) < settings_.first_step || since_gain < settings_.patience) return std::nullopt;
    return fmt::format("its {} had not improved on {} for {}", objective_.name, figure(best),
                       count_with_noun(since_gain, "epoch"));
  }
};

}  // namespace

std::unique_ptr<Pruner> make_pruner(const EarlyStopping& settings, const Objective& objective) {
  if (settings.rule == EarlyStopping::Rule::kHyperband)
    return std::make_unique<Hyperband>(settings, objective);
  if (settings.rule == EarlyStopping::Rule::kMedian) return std::make_unique<Median>(settings, objective);
  return std::make_unique<Patience>(settings, objective);
}

}  // namespace sweep
