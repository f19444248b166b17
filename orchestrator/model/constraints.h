#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sweep {

// Where a point lies on one axis.
struct Coordinate {
  static constexpr std::int64_t kAbsent = -1;

  std::int64_t index = 0;  // among the choices; 0 on a continuous axis
  double real = 0;         // on a continuous one

  bool is_absent() const { return index == kAbsent; }
};
using Coordinates = std::vector<Coordinate>;

// Holds when the axis is present, at one of these indices.
struct AxisMatch {
  std::size_t axis = 0;
  std::vector<std::int64_t> indices;  // ascending

  bool holds(const Coordinates& coordinates) const;
};
using PointPattern = std::vector<AxisMatch>;  // holds when all do

// `when` and `exclude`, in terms of axes.
class Constraints {
 public:
  // False, and no change, if the axis would then depend on itself.
  bool add_condition(std::size_t axis, PointPattern pattern);
  void add_exclusion(PointPattern pattern) { exclusions_.push_back(std::move(pattern)); }

  bool is_empty() const { return conditions_.empty() && exclusions_.empty(); }
  bool is_conditional(std::size_t axis) const { return condition_of(axis) != nullptr; }

  bool mentions(std::size_t axis) const;

  // Marks the axes that do not exist there as absent. Returns whether the place is allowed.
  bool apply_to(Coordinates& coordinates) const;

  // A grid has each place once, with index 0 on its absent axes. Where these indices are not such a place:
  // the last axis that has to change before they can be.
  std::optional<std::size_t> axis_to_advance(const Coordinates& indices) const;

  // The allowed places, up to INT64_MAX. Nothing when counting them would take too long.
  std::optional<std::int64_t> count(const std::vector<std::int64_t>& sizes) const;

  std::string identity() const;

 private:
  struct Condition {
    std::size_t axis = 0;
    PointPattern pattern;
  };
  class PointCounter;

  const PointPattern* condition_of(std::size_t axis) const;
  // The axes of the pattern, and those that they depend on.
  std::vector<std::size_t> dependencies_of(const PointPattern& pattern) const;

  std::vector<Condition> conditions_;  // each after those that it depends on
  std::vector<PointPattern> exclusions_;
};

}  // namespace sweep
