#pragma once

#include <optional>
#include <vector>

#include "orchestrator/model/space.h"

namespace sweep {

// A place in the cube: for each dimension a number from 0 to 1, or NaN where the parameter is absent.
using UnitVector = std::vector<double>;

// An axis that varies, scaled so that a uniform number is a draw from its distribution. Each choice has a
// cell.
class Dimension {
 public:
  Dimension(const Space& space, std::size_t axis);

  std::size_t axis() const { return axis_; }
  bool is_ordered() const { return is_ordered_; }
  std::int64_t cells() const { return cells_; }  // 0 when continuous

  std::int64_t cell_at(double unit_value) const;
  double middle_of(std::int64_t cell) const { return (edge_of(cell) + edge_of(cell + 1)) / 2; }
  double edge_of(std::int64_t cell) const;  // the lower

  Coordinate coordinate_at(double unit_value) const;
  double unit_value_of(const Coordinate& coordinate) const;

 private:
  std::size_t axis_;
  std::int64_t cells_;
  bool is_ordered_ = true;
  std::optional<Distribution> distribution_;
  double first_value_ = 0;  // of a rounded distribution
  double spacing_ = 1;
  std::vector<std::int64_t> index_of_cell_;  // of a list, whose numbers are sorted
  std::vector<std::int64_t> cell_of_index_;
  std::vector<double> edges_;  // under probabilities
};

// The space as samplers see it. It must outlive the cube.
class UnitCube {
 public:
  explicit UnitCube(const Space& space);

  const Space& space() const { return space_; }
  const std::vector<Dimension>& dimensions() const { return dimensions_; }
  std::size_t size() const { return dimensions_.size(); }

  // `unit_vector` has no NaN. Nothing where the place is excluded.
  std::optional<Coordinates> coordinates_at(const UnitVector& unit_vector) const;
  // Faster: the units of that place, with continuous ones left as they are.
  std::optional<UnitVector> snap_to_cells(UnitVector unit_vector) const;

  UnitVector unit_vector_of(const Coordinates& coordinates) const;

  // Of the ranges, whatever the constants and the names.
  std::string identity() const;

 private:
  const Space& space_;
  std::vector<Dimension> dimensions_;
};

}  // namespace sweep
