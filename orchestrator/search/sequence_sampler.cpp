#include "orchestrator/search/sequence_sampler.h"

#include <algorithm>
#include <boost/random/sobol.hpp>
#include <functional>

#include "orchestrator/base/random.h"

namespace sweep {
namespace {

// Model-based samplers number their random streams by the count of points, so they never reach these.
constexpr std::uint64_t kDrawStream = 1ULL << 62;
constexpr std::uint64_t kScanStream = 1ULL << 63;

class SequenceSampler : public Sampler {
 public:
  SequenceSampler(const UnitCube& cube, std::int64_t seed, std::function<void(UnitVector&)> draw)
      : cube_(cube), space_(cube.space()), draw_(std::move(draw)), random_(seed, kScanStream) {}

  std::optional<Coordinates> next(const SearchHistory& history) override {
    if (std::ssize(history.taken) >= space_.size().value_or(INT64_MAX)) return std::nullopt;
    while (!current_ || history.taken.contains(space_.key_of(*current_))) {
      current_ = next_in_sequence();
      if (!current_) break;
    }
    return current_;
  }

 private:
  // Returns false if the sequence has produced this point before.
  bool mark_produced(const Coordinates& coordinates) {
    return produced_.insert(space_.key_of(coordinates)).second;
  }

  bool can_scan() const { return space_.positions() && !space_.rules().has_uncounted_tests(); }

  std::optional<Coordinates> next_in_sequence() {
    // If `scan` cannot be the fallback, draw for much longer.
    const int max_draws = can_scan() ? 200 : 100'000;
    UnitVector unit_vector(cube_.size());
    for (int draws = 0; draws < max_draws; ++draws) {
      draw_(unit_vector);
      if (auto coordinates = cube_.coordinates_at(unit_vector); coordinates && mark_produced(*coordinates))
        return coordinates;
    }
    return scan();
  }

  // Finds a new point in grid order, from a random start. This is for when drawing fails, because nearly all
  // points are used or excluded, or the remaining ones are improbable.
  std::optional<Coordinates> scan() {
    if (!can_scan()) return std::nullopt;
    const auto start =
        static_cast<std::int64_t>(random_.below(static_cast<std::size_t>(*space_.positions())));
    for (const auto& [from, to] : {std::pair(start, INT64_MAX), {0, start}}) {
      for (auto at = space_.first_position_from(from); at && *at < to;
           at = space_.first_position_from(*at + 1)) {
        Coordinates coordinates = space_.coordinates_at(*at);
        for (const Dimension& dimension : cube_.dimensions()) {
          Coordinate& coordinate = coordinates[dimension.axis()];
          if (dimension.cells() == 0 && !coordinate.is_absent())
            coordinate = dimension.coordinate_at(random_.uniform());
        }
        if (mark_produced(coordinates)) return coordinates;
      }
    }
    return std::nullopt;
  }

  const UnitCube& cube_;
  const Space& space_;
  std::function<void(UnitVector&)> draw_;
  Random random_;
  std::unordered_set<std::int64_t> produced_;
  std::optional<Coordinates> current_;
};

// Owen scrambling: a hash of the higher bits decides whether each bit is flipped. That keeps the sequence
// evenly spread, and breaks up the patterns between its dimensions.
std::uint64_t scramble(std::uint64_t bits, std::uint64_t key) {
  constexpr int kLeadingBits = 24;
  std::uint64_t flips = mix_bits(key ^ bits) >> kLeadingBits;
  for (int depth = 0; depth < kLeadingBits; ++depth) {
    const std::uint64_t prefix = (bits >> 1 | 1ULL << 63) >> (63 - depth);
    flips |= (mix_bits(key + prefix) & 1) << (63 - depth);
  }
  return bits ^ flips;
}

}  // namespace

std::unique_ptr<Sampler> make_random_sampler(const UnitCube& cube, std::int64_t seed) {
  return std::make_unique<SequenceSampler>(
      cube, seed, [random = Random(seed, kDrawStream)](UnitVector& unit_vector) mutable {
        for (double& unit_value : unit_vector) unit_value = random.uniform();
      });
}

std::unique_ptr<Sampler> make_sobol_sampler(const UnitCube& cube, std::int64_t seed) {
  // Boost skips the sequence's first point, the origin. Put it back, or 2^n points are not evenly spread.
  auto draw = [seed, engine = boost::random::sobol(std::max<std::size_t>(cube.size(), 1)),
               is_first = true](UnitVector& unit_vector) mutable {
    Random keys(seed, kDrawStream);
    for (double& unit_value : unit_vector)
      unit_value = Random::unit_of_bits(scramble(is_first ? 0 : engine(), keys.bits()));
    is_first = false;
  };
  return std::make_unique<SequenceSampler>(cube, seed, std::move(draw));
}

}  // namespace sweep
