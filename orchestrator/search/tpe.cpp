#include "orchestrator/search/tpe.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

namespace sweep {
namespace {

constexpr double kShareOfGood = 0.1;
constexpr std::size_t kMostGood = 25;
constexpr std::size_t kCandidates = 24;
constexpr int kMostDraws = 500;

// One dimension of the bump around a point. Densities are relative to the parameter's own distribution.
class Kernel {
 public:
  Kernel(const Dimension& dimension, double width, double stray)
      : dimension_(dimension),
        // Narrower than a cell, it could never reach a neighbour.
        width_(std::max(width, dimension.cells() > 0 ? 0.4 / static_cast<double>(dimension.cells()) : 0)),
        stray_(stray),
        whole_peak_(-std::log(width_ * std::sqrt(2 * std::numbers::pi))) {}

  double draw(double centre, Random& random) const {
    if (std::isnan(centre)) return random.uniform();
    if (!dimension_.is_ordered()) return random.uniform() < stray_ ? random.uniform() : centre;
    for (;;) {
      const double unit = centre + width_ * random.normal();
      if (unit > 0 && unit < 1) return unit;
    }
  }

  // The logarithm of the density at the centre itself.
  double log_peak(double centre) const {
    if (std::isnan(centre)) return 0;
    if (!dimension_.is_ordered()) {
      const std::int64_t cell = dimension_.cell_at(centre);
      return std::log(stray_ + (1 - stray_) / (dimension_.edge_of(cell + 1) - dimension_.edge_of(cell)));
    }
    // The part of the bump that lies past an end is given to the rest. Most bumps are far from both.
    constexpr double kFar = 5;
    double outside = 0;
    for (const double room : {centre / width_, (1 - centre) / width_})
      outside += room < kFar ? normal_cdf(-room) : 0;
    return outside == 0 ? whole_peak_ : whole_peak_ - std::log1p(-outside);
  }

  // Adds the logarithm of the density at `unit` to each bump's sum.
  void add_logs(double unit, std::span<const double> centres, std::span<const double> peaks,
                std::span<double> sums) const {
    if (std::isnan(unit)) return;
    const double elsewhere = std::log(stray_);
    const double scale = -0.5 / (width_ * width_);
    const auto add = [&](auto log_at) {
      for (std::size_t i = 0; i < sums.size(); ++i) {
        const double gap = unit - centres[i];
        if (!std::isnan(gap)) sums[i] += log_at(peaks[i], gap);
      }
    };
    if (dimension_.is_ordered())
      return add([scale](double peak, double gap) { return peak + scale * gap * gap; });
    add([elsewhere](double peak, double gap) { return gap == 0 ? peak : elsewhere; });
  }

 private:
  const Dimension& dimension_;
  double width_;
  double stray_;  // the chance of a fresh draw, for unordered choices
  double whole_peak_;
};

// A bump for each point, and a flat one for all that is untried.
class Mixture {
 public:
  Mixture(const Cube& cube, const std::vector<const Observation*>& points, std::vector<double> weights,
          double width)
      : weights_(std::move(weights)) {
    weights_.push_back(std::reduce(weights_.begin(), weights_.end()) / static_cast<double>(points.size()));
    total_ = std::reduce(weights_.begin(), weights_.end());
    for (std::size_t d = 0; d < cube.size(); ++d) {
      const Dimension& dimension = cube.dimensions()[d];
      const auto choices = static_cast<double>(dimension.cells());
      const Kernel& kernel = kernels_.emplace_back(
          dimension, width, choices / (choices + static_cast<double>(points.size()) + 1));
      std::vector<double>& centres = centres_.emplace_back();
      centres.reserve(points.size() + 1);
      for (const Observation* point : points) centres.push_back(point->units[d]);
      centres.push_back(NAN);
      std::ranges::transform(centres, peaks_.emplace_back(centres.size()).begin(),
                             [&](double centre) { return kernel.log_peak(centre); });
    }
  }

  UnitVector draw(Random& random) const {
    std::size_t bump = 0;
    for (double left = random.uniform() * total_; bump + 1 < weights_.size() && (left -= weights_[bump]) > 0;)
      ++bump;
    UnitVector units(kernels_.size());
    for (std::size_t d = 0; d < units.size(); ++d) units[d] = kernels_[d].draw(centres_[d][bump], random);
    return units;
  }

  double log_density(const UnitVector& units) const {
    constexpr double kNegligible = -30;
    std::vector<double> logs(weights_.size());
    for (std::size_t d = 0; d < units.size(); ++d)
      kernels_[d].add_logs(units[d], centres_[d], peaks_[d], logs);
    const double largest = std::ranges::max(logs);
    double sum = 0;
    for (std::size_t i = 0; i < logs.size(); ++i) {
      if (logs[i] - largest > kNegligible) sum += weights_[i] * std::exp(logs[i] - largest);
    }
    return largest + std::log(sum / total_);
  }

 private:
  std::vector<double> weights_;
  double total_ = 0;
  std::vector<Kernel> kernels_;
  std::vector<std::vector<double>> centres_;  // by dimension, then by bump
  std::vector<std::vector<double>> peaks_;
};

// It narrows as results add up, though never so far that the search stalls, and is wider in more dimensions.
double width_for(std::size_t dimensions, std::size_t results) {
  return std::max(0.03, 0.2 * std::sqrt(10 / static_cast<double>(results)) *
                            std::pow(static_cast<double>(dimensions) / 4, 0.25));
}

}  // namespace

std::optional<Coordinates> propose_by_tpe(const RankedObservations& lessons, Random& random) {
  const std::vector<const Observation*>& ranked = lessons.ranked();
  auto split =
      ranked.begin() +
      static_cast<std::ptrdiff_t>(std::min(
          kMostGood, static_cast<std::size_t>(std::ceil(kShareOfGood * static_cast<double>(ranked.size())))));
  while (!ranks_before(*(split - 1), ranked.back())) --split;  // what ties with the worst is not good
  const std::vector<const Observation*> good(ranked.begin(), split);
  std::vector<const Observation*> others(split, ranked.end());
  others.insert(others.end(), lessons.running().begin(), lessons.running().end());

  std::vector<double> by_rank(good.size());
  std::iota(by_rank.rbegin(), by_rank.rend(), 1.0);
  const double width = width_for(lessons.cube().size(), ranked.size());
  const Mixture promising(lessons.cube(), good, by_rank, width);
  const Mixture tried(lessons.cube(), others, std::vector<double>(others.size(), 1), width);

  std::optional<Coordinates> best;
  double best_score = -HUGE_VAL;
  std::size_t candidates = 0;
  for (int draws = 0; draws < kMostDraws && (candidates < kCandidates || !best); ++draws) {
    const auto units = lessons.cube().snapped(promising.draw(random));
    auto place = units ? lessons.fresh_place(*units) : std::nullopt;
    if (!place) continue;
    ++candidates;
    const double score = promising.log_density(*units) - tried.log_density(*units);
    if (score > best_score) std::tie(best_score, best) = std::pair(score, std::move(place));
  }
  return best;
}

}  // namespace sweep
