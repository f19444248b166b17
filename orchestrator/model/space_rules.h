#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/parameter.h"

namespace sweep {

// Where a point lies on one axis.
struct Coordinate {
  static constexpr std::int64_t kAbsent = -1;          // `when` removed the parameter from this point
  static constexpr std::int64_t kOutside = INT64_MAX;  // its value is not one that the axis has

  std::int64_t index = 0;  // into the axis's choices; 0 on a continuous axis
  double real = 0;         // the value on a continuous axis

  bool is_absent() const { return index == kAbsent; }
};

// A point of the space, with one coordinate for each axis.
using Coordinates = std::vector<Coordinate>;

// A test of one axis. It holds when the axis is present and at one of these indices.
struct AxisMatch {
  std::size_t axis = 0;
  std::vector<std::int64_t> indices;  // ascending

  bool holds(const Coordinates& coordinates) const;
};

// One `when`, or one entry of `exclude`. It holds when all its matches hold.
using PointPattern = std::vector<AxisMatch>;

// An entry of `exclude` that is written in SQL.
struct ExclusionTest {
  std::vector<std::size_t> axes;                  // those that it reads, ascending; at least one
  std::function<bool(const Coordinates&)> holds;  // any thread may call it
  std::shared_ptr<const Formula> formula;         // the same test, for a point outside the space
  // Whether its axes have few enough values to try them all. If not, positions and counts ignore it.
  bool is_counted = true;
};

// The `when` and `exclude` rules of a sweep, in terms of axes and indices.
class SpaceRules {
 public:
  // Makes the axis exist only where the pattern holds. Returns false, and changes nothing, if the axis would
  // then depend on itself.
  bool add_condition(std::size_t axis, PointPattern pattern);
  void add_exclusion(PointPattern pattern) { exclusions_.push_back(std::move(pattern)); }
  void add_exclusion(ExclusionTest test) { tests_.push_back(std::move(test)); }

  bool is_empty() const { return conditions_.empty() && exclusions_.empty() && tests_.empty(); }
  const std::vector<ExclusionTest>& tests() const { return tests_; }
  bool has_uncounted_tests() const;
  bool is_conditional(std::size_t axis) const { return condition_of(axis) != nullptr; }

  // Whether the axis is conditional, or any rule tests it.
  bool mentions(std::size_t axis) const;

  // Marks each axis whose condition fails as absent.
  void apply_conditions(Coordinates& coordinates) const;
  // The same. Returns false if the point is excluded.
  bool apply_to(Coordinates& coordinates) const;
  // Whether an entry of `exclude` that is a map matches the point.
  bool matches_excluded_pattern(const Coordinates& coordinates) const;

  // Lets a grid skip invalid positions. A grid has each allowed point once, with index 0 on its absent axes.
  // Returns nullopt if `indices` is such a point. Otherwise returns the axis to increment: changing only
  // later axes cannot give a valid point.
  std::optional<std::size_t> axis_to_advance(const Coordinates& indices) const;

  // Counts the allowed points, saturating at INT64_MAX. `sizes` has the size of each axis. Returns nullopt if
  // counting would take too long.
  std::optional<std::int64_t> count(const std::vector<std::int64_t>& sizes) const;

  // This part of `Space::identity` is stored, so its format must not change.
  std::string identity() const;

 private:
  struct Condition {
    std::size_t axis = 0;
    PointPattern pattern;
  };
  class PointCounter;

  const PointPattern* condition_of(std::size_t axis) const;
  // The axes that the pattern tests, and all the axes that those depend on.
  std::vector<std::size_t> dependencies_of(const PointPattern& pattern) const;

  std::vector<Condition> conditions_;  // each comes after the conditions that it depends on
  std::vector<PointPattern> exclusions_;
  std::vector<ExclusionTest> tests_;
};

}  // namespace sweep
