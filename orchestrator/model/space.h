#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/constraints.h"
#include "orchestrator/model/parameter.h"

namespace sweep {

// A value for each parameter that exists there. Nested parameters are maps.
using Point = Fields;

// One direction in which points differ: a parameter, or several that are zipped.
struct Axis {
  std::vector<std::size_t> members;
  std::int64_t size = 1;  // 1 for a continuous one
};

// The points of a sweep, which are never spelled out. A Place is a point as samplers see it.
class Space {
 public:
  // `zipped_to` is an axis of the same size. Returns whether the axes still make at most 2^63 - 1 positions.
  bool add(Parameter parameter, std::optional<std::size_t> zipped_to = {});
  // After the last `add`. False when the points are too intricate to count.
  bool set_constraints(Constraints constraints);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  const std::vector<Axis>& axes() const { return axes_; }
  const Constraints& constraints() const { return constraints_; }
  std::size_t axis_of(std::size_t parameter) const { return axis_of_[parameter]; }
  std::vector<std::string> names() const;  // with those of the groups that hold nested ones
  std::vector<std::string> outer_names() const;

  // Nothing for an endless space, or one too large to number.
  std::optional<std::int64_t> size() const;
  bool is_empty() const { return count_ == 0; }

  // Positions count as nested loops do, the last axis fastest. Constraints leave gaps.
  std::optional<std::int64_t> positions() const { return positions_; }
  std::optional<std::int64_t> first_position_from(std::int64_t position) const;
  Coordinates coordinates_at(std::int64_t position) const;

  // Tells points apart: the position where the space has a size, and else a hash.
  std::int64_t key_of(const Coordinates& coordinates) const;

  Point point_at(const Coordinates& coordinates) const;
  Point example() const;  // with every parameter

  // Where a stored point is, given the defaults of the parameters that it lacks.
  std::optional<Coordinates> locate(const Point& point) const;
  Point with_defaults(const Point& point) const;
  // A stored point with our parameters only, and its numbers spelt as the file spells them.
  Point as_written(Point point) const;

  // While this stays the same, so does the key of every stored point.
  std::string identity() const;

 private:
  Fields flatten(const Point& point, const std::string& prefix = "") const;
  std::optional<Coordinate> coordinate_on(const Axis& axis, const Fields& flat) const;

  std::vector<Parameter> parameters_;
  std::vector<Axis> axes_;
  std::vector<std::size_t> axis_of_;
  std::vector<std::string> groups_;
  Constraints constraints_;
  std::optional<std::int64_t> positions_ = 1;
  std::optional<std::int64_t> count_;  // under constraints
  bool has_continuous_ = false;
};

// Below 2^31, which every library accepts. It does not depend on the point's place in the grid.
std::int64_t trial_seed(std::int64_t sweep_seed, const Point& point, int repeat = 0);

}  // namespace sweep
