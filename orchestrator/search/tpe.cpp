#include "orchestrator/search/tpe.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

namespace sweep {
namespace {

constexpr double kGoodFraction = 0.1;
constexpr std::size_t kMaxGood = 25;
constexpr std::size_t kCandidates = 24;
constexpr int kMaxDraws = 500;

// One dimension of the kernel around an observed point: a truncated normal, or for unordered choices a
// categorical. A NaN centre makes it uniform. Densities are relative to the parameter's own distribution.
class ParzenKernel {
 public:
  ParzenKernel(const Dimension& dimension, double bandwidth, double resample_chance)
      : dimension_(dimension),
        // A kernel much narrower than a cell would never reach the next choice.
        bandwidth_(
            std::max(bandwidth, dimension.cells() > 0 ? 0.4 / static_cast<double>(dimension.cells()) : 0)),
        resample_chance_(resample_chance),
        untruncated_log_peak_(-std::log(bandwidth_ * std::sqrt(2 * std::numbers::pi))) {}

  double draw(double centre, Random& random) const {
    if (std::isnan(centre)) return random.uniform();
    if (!dimension_.is_ordered()) return random.uniform() < resample_chance_ ? random.uniform() : centre;
    for (;;) {
      const double unit_value = centre + bandwidth_ * random.normal();
      if (unit_value > 0 && unit_value < 1) return unit_value;
    }
  }

  // The logarithm of the density at the centre itself.
  double log_peak(double centre) const {
    if (std::isnan(centre)) return 0;
    if (!dimension_.is_ordered()) {
      const std::int64_t cell = dimension_.cell_at(centre);
      return std::log(resample_chance_ +
                      (1 - resample_chance_) / (dimension_.edge_of(cell + 1) - dimension_.edge_of(cell)));
    }
    // Renormalise for the mass outside [0, 1]. That is negligible for most kernels, so skip the CDF for them.
    constexpr double kFar = 5;
    double outside = 0;
    for (const double distance : {centre / bandwidth_, (1 - centre) / bandwidth_})
      outside += distance < kFar ? normal_cdf(-distance) : 0;
    return outside == 0 ? untruncated_log_peak_ : untruncated_log_peak_ - std::log1p(-outside);
  }

  // Adds each mixture component's log density at `unit_value` to its element of `sums`.
  void add_log_densities(double unit_value, std::span<const double> centres, std::span<const double> peaks,
                         std::span<double> sums) const {
    if (std::isnan(unit_value)) return;
    const double elsewhere = std::log(resample_chance_);
    const double scale = -0.5 / (bandwidth_ * bandwidth_);
    const auto add = [&](auto log_at) {
      for (std::size_t i = 0; i < sums.size(); ++i) {
        const double gap = unit_value - centres[i];
        if (!std::isnan(gap)) sums[i] += log_at(peaks[i], gap);
      }
    };
    if (dimension_.is_ordered())
      return add([scale](double peak, double gap) { return peak + scale * gap * gap; });
    add([elsewhere](double peak, double gap) { return gap == 0 ? peak : elsewhere; });
  }

 private:
  const Dimension& dimension_;
  double bandwidth_;
  double resample_chance_;  // for unordered choices: the chance of a uniform draw instead of the centre
  double untruncated_log_peak_;
};

// A mixture with one component around each point, and one uniform component as the prior.
class ParzenEstimator {
 public:
  ParzenEstimator(const UnitCube& cube, const std::vector<const Observation*>& points,
                  std::vector<double> weights, double bandwidth)
      : weights_(std::move(weights)) {
    weights_.push_back(std::reduce(weights_.begin(), weights_.end()) / static_cast<double>(points.size()));
    total_ = std::reduce(weights_.begin(), weights_.end());
    for (std::size_t d = 0; d < cube.size(); ++d) {
      const Dimension& dimension = cube.dimensions()[d];
      const auto choices = static_cast<double>(dimension.cells());
      const ParzenKernel& kernel = kernels_.emplace_back(
          dimension, bandwidth, choices / (choices + static_cast<double>(points.size()) + 1));
      std::vector<double>& centres = centres_.emplace_back();
      centres.reserve(points.size() + 1);
      for (const Observation* point : points) centres.push_back(point->unit_vector[d]);
      centres.push_back(NAN);
      std::ranges::transform(centres, peaks_.emplace_back(centres.size()).begin(),
                             [&](double centre) { return kernel.log_peak(centre); });
    }
  }

  UnitVector draw(Random& random) const {
    std::size_t component = 0;
    for (double left = random.uniform() * total_;
         component + 1 < weights_.size() && (left -= weights_[component]) > 0;)
      ++component;
    UnitVector unit_vector(kernels_.size());
    for (std::size_t d = 0; d < unit_vector.size(); ++d)
      unit_vector[d] = kernels_[d].draw(centres_[d][component], random);
    return unit_vector;
  }

  double log_density(const UnitVector& unit_vector) const {
    constexpr double kNegligible = -30;
    std::vector<double> logs(weights_.size());
    for (std::size_t d = 0; d < unit_vector.size(); ++d)
      kernels_[d].add_log_densities(unit_vector[d], centres_[d], peaks_[d], logs);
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
  std::vector<ParzenKernel> kernels_;
  std::vector<std::vector<double>> centres_;  // by dimension, then by component
  std::vector<std::vector<double>> peaks_;    // the log density at each of those centres
};

// The bandwidth shrinks with more results, down to a floor that keeps the search from stalling. It grows with
// the number of dimensions.
double bandwidth_for(std::size_t dimensions, std::size_t results) {
  return std::max(0.03, 0.2 * std::sqrt(10 / static_cast<double>(results)) *
                            std::pow(static_cast<double>(dimensions) / 4, 0.25));
}

// The hints weigh as much as the good points at first, and fade as results come.
void add_best_hints(const RankedObservations& observations, std::vector<const Observation*>& good,
                    std::vector<double>& weights) {
  constexpr std::size_t kMaxHints = 5;
  constexpr double kResultsOfEqualWeight = 10;
  const std::size_t count = std::min(kMaxHints, (observations.hints().size() + 9) / 10);
  const double total = std::reduce(weights.begin(), weights.end()) * kResultsOfEqualWeight /
                       static_cast<double>(observations.ranked().size());
  for (const Observation& hint : std::span(observations.hints()).first(count)) {
    good.push_back(&hint);
    weights.push_back(total / static_cast<double>(count));
  }
}

}  // namespace

std::optional<Coordinates> propose_by_tpe(const RankedObservations& observations, Random& random) {
  const std::vector<const Observation*>& ranked = observations.ranked();
  auto split =
      ranked.begin() +
      static_cast<std::ptrdiff_t>(std::min(
          kMaxGood, static_cast<std::size_t>(std::ceil(kGoodFraction * static_cast<double>(ranked.size())))));
  // A point that ties with the worst does not count as good.
  while (!ranks_before(*(split - 1), ranked.back())) --split;
  std::vector<const Observation*> good(ranked.begin(), split);
  std::vector<const Observation*> others(split, ranked.end());
  others.insert(others.end(), observations.running().begin(), observations.running().end());

  std::vector<double> rank_weights(good.size());
  std::iota(rank_weights.rbegin(), rank_weights.rend(), 1.0);
  add_best_hints(observations, good, rank_weights);
  const double bandwidth = bandwidth_for(observations.cube().size(), ranked.size());
  const ParzenEstimator good_density(observations.cube(), good, rank_weights, bandwidth);
  const ParzenEstimator other_density(observations.cube(), others, std::vector<double>(others.size(), 1),
                                      bandwidth);

  std::optional<Coordinates> best;
  double best_score = -HUGE_VAL;
  std::size_t candidates = 0;
  for (int draws = 0; draws < kMaxDraws && (candidates < kCandidates || !best); ++draws) {
    const auto unit_vector = observations.cube().snap_to_cells(good_density.draw(random));
    auto coordinates = unit_vector ? observations.untried_coordinates(*unit_vector) : std::nullopt;
    if (!coordinates) continue;
    ++candidates;
    const double score = good_density.log_density(*unit_vector) - other_density.log_density(*unit_vector);
    if (score > best_score) std::tie(best_score, best) = std::pair(score, std::move(coordinates));
  }
  return best;
}

}  // namespace sweep
