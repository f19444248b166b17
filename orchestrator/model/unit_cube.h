#pragma once

#include <optional>
#include <vector>

#include "orchestrator/model/space.h"

namespace sweep {

// A point in the unit cube: for each dimension a number from 0 to 1, or NaN if the parameter is absent.
using UnitVector = std::vector<double>;

// Maps one axis of the space to the interval from 0 to 1, so that a uniform number there is a draw from the
// parameter's distribution. A discrete axis divides the interval into cells, one for each choice.
class Dimension {
 public:
  Dimension(const Space& space, std::size_t axis);

  std::size_t axis() const { return axis_; }
  const Parameter& parameter() const { return *parameter_; }  // of zipped ones, the first that varies
  bool is_ordered() const { return is_ordered_; }  // false for a list that holds anything but numbers
  std::int64_t cells() const { return cells_; }    // 0 when continuous

  std::int64_t cell_at(double unit_value) const;
  double middle_of(std::int64_t cell) const { return (edge_of(cell) + edge_of(cell + 1)) / 2; }
  double edge_of(std::int64_t cell) const;  // the cell's lower edge

  Coordinate coordinate_at(double unit_value) const;
  double unit_value_of(const Coordinate& coordinate) const;
  // A number between two choices counts as the nearer one. Returns nullopt for any other value that it lacks.
  std::optional<double> unit_value_near(const Value& value) const;
  Value value_in(std::int64_t cell) const;

 private:
  std::size_t axis_;
  const Parameter* parameter_;
  std::int64_t cells_;
  bool is_ordered_ = true;
  std::optional<Distribution> distribution_;
  double first_value_ = 0;  // with `spacing_`, the values that a q_ distribution is rounded to
  double spacing_ = 1;
  std::vector<std::int64_t> index_of_cell_;  // only for a list; numbers are in ascending order of cells
  std::vector<std::int64_t> cell_of_index_;
  std::vector<double> edges_;  // only for a list with `probabilities`
};

// The space as samplers see it: one dimension for each axis that varies. The space must outlive the cube.
class UnitCube {
 public:
  explicit UnitCube(const Space& space);

  const Space& space() const { return space_; }
  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  std::size_t size() const { return dimensions_.size(); }

  // Returns nullopt if the point is excluded. `unit_vector` must not contain NaN.
  std::optional<Coordinates> coordinates_at(const UnitVector& unit_vector) const;
  // Moves each discrete value to the middle of its cell, and sets absent ones to NaN. Returns nullopt if the
  // point is excluded. This is faster than a round trip through `coordinates_at`, since it leaves continuous
  // values as they are.
  std::optional<UnitVector> snap_to_cells(UnitVector unit_vector) const;

  UnitVector unit_vector_of(const Coordinates& coordinates) const;
  // For a point of another space. A parameter that it lacks is NaN. Returns nullopt if it lacks all, or if a
  // value lies beyond its dimension.
  std::optional<UnitVector> unit_vector_near(const Point& point) const;

  // A text that describes the parameters' ranges, ignoring names and constants. It is hashed into the
  // samplers' seed, so its format must not change.
  std::string identity() const;

 private:
  const Space& space_;
  std::vector<Dimension> dimensions_;
};

}  // namespace sweep
