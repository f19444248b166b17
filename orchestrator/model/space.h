#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/parameter.h"
#include "orchestrator/model/space_rules.h"

namespace sweep {

// The parameter values of one trial. It omits parameters that `when` removes. Nested parameters are maps.
using Point = Fields;

// One dimension of the space: a single parameter, or several that are zipped.
struct Axis {
  std::vector<std::size_t> members;  // indices into `Space::parameters`
  std::int64_t size = 1;             // 1 for a continuous axis
};

// The search space of a sweep. Its points are computed on demand, so it may be huge. A point has four forms:
// - `Point`: names and values, which trials get and the database stores.
// - `Coordinates`: an index or a real number for each axis, which samplers return.
// - A position: its number in grid order.
// - A key: an integer that identifies it, to tell whether it has been tried.
class Space {
 public:
  // Adds the parameter on a new axis, or on the axis `zipped_to`, which must have the same size. Returns
  // false once the grid has more than 2^63 - 1 positions.
  bool add(Parameter parameter, std::optional<std::size_t> zipped_to = {});
  // Call this after the last `add`. Returns false if the rules are too complex to count the points.
  bool set_rules(SpaceRules rules);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  const std::vector<Axis>& axes() const { return axes_; }
  const SpaceRules& rules() const { return rules_; }
  std::size_t axis_of(std::size_t parameter) const { return axis_of_[parameter]; }
  std::vector<std::string> names() const;            // dotted names of all parameters, and of their groups
  std::vector<std::string> top_level_names() const;  // only the names at the top level of a `Point`

  // The number of allowed points. It is nullopt if a parameter is continuous or the positions overflow. It
  // includes those that only an uncounted `ExclusionTest` rules out.
  std::optional<std::int64_t> size() const;
  bool is_empty() const { return count_ == 0; }

  // The number of positions, or nullopt if it overflows. Positions are ordered as in nested loops, with the
  // last axis changing fastest. Rules make some of them invalid.
  std::optional<std::int64_t> positions() const { return positions_; }
  // The first valid position at or after `position`.
  std::optional<std::int64_t> first_position_from(std::int64_t position) const;
  Coordinates coordinates_at(std::int64_t position) const;

  // The point's position if the space has a `size`, and otherwise a hash of its coordinates.
  std::int64_t key_of(const Coordinates& coordinates) const;

  // `replacements` are values by dotted name, which are taken in place of those at the coordinates.
  Point point_at(const Coordinates& coordinates, const Fields& replacements = {}) const;
  Point example() const;  // has every parameter, even conditional ones

  // Finds a stored point, using the `default` of each parameter that it lacks. Returns nullopt if the point
  // is outside this space.
  std::optional<Coordinates> locate(const Point& point) const;
  // Adds the `default` of each parameter that a stored point lacks.
  Point with_defaults(const Point& point) const;
  // Drops the fields of a stored point that are not parameters, and spells its numbers as the sweep file
  // does.
  Point as_written(Point point) const;

  // A text that describes the space. As long as it is unchanged, the keys of stored points stay valid. It is
  // stored, so its format must not change.
  std::string identity() const;

  // Replaces each group of nested parameters with its members, under their dotted names.
  Fields flatten(const Point& point, const std::string& prefix = "") const;
  bool is_formula_input(const std::string& name) const;

 private:
  bool has_computed_values(const Fields& flat, const Coordinates& coordinates) const;
  std::optional<Coordinate> coordinate_on(const Axis& axis, const Fields& flat) const;

  std::vector<Parameter> parameters_;
  std::vector<Axis> axes_;
  std::vector<std::size_t> axis_of_;
  std::vector<std::string> groups_;
  SpaceRules rules_;
  std::optional<std::int64_t> positions_ = 1;
  std::optional<std::int64_t> count_;  // under rules
  bool has_continuous_ = false;
  bool has_formulas_ = false;
};

// The seed of one trial. It depends on the point's values, not on its position in the grid, and is below 2^31
// so that every library accepts it.
std::int64_t trial_seed(std::int64_t sweep_seed, const Point& point, int repeat = 0);

}  // namespace sweep
