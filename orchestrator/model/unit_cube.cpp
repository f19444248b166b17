#include "orchestrator/model/unit_cube.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sweep {

Dimension::Dimension(const Space& space, std::size_t axis) : axis_(axis) {
  const Axis& shape = space.axes()[axis];
  // Of zipped parameters, the first that varies gives the order.
  const auto leader = std::ranges::find_if(
      shape.members, [&](std::size_t each) { return space.parameters()[each].varies(); });
  const Parameter& parameter = space.parameters()[*leader];
  parameter_ = &parameter;
  cells_ = parameter.is_continuous() ? 0 : shape.size;
  distribution_ = parameter.distribution;
  if (distribution_ && cells_ > 1) {
    first_value_ = parameter.choices.at(0).real();
    spacing_ = (parameter.choices.at(cells_ - 1).real() - first_value_) / static_cast<double>(cells_ - 1);
  }
  if (distribution_ || parameter.choices.is_range()) return;

  std::vector<double> numbers;
  for (std::int64_t index = 0; index < cells_; ++index) {
    const Value value = parameter.choices.at(parameter.choice_at(index));
    is_ordered_ &= value.is_number();
    numbers.push_back(value.real());
    index_of_cell_.push_back(index);
  }
  if (is_ordered_)
    std::ranges::stable_sort(index_of_cell_, {},
                             [&](std::int64_t index) { return numbers[static_cast<std::size_t>(index)]; });
  cell_of_index_.resize(numbers.size());
  if (!parameter.probabilities.empty()) edges_.push_back(0);
  for (std::int64_t cell = 0; const std::int64_t index : index_of_cell_) {
    cell_of_index_[static_cast<std::size_t>(index)] = cell++;
    if (!edges_.empty())
      edges_.push_back(edges_.back() + parameter.probabilities[static_cast<std::size_t>(index)]);
  }
}

double Dimension::edge_of(std::int64_t cell) const {
  if (!edges_.empty()) return edges_[static_cast<std::size_t>(cell)];
  if (distribution_) return distribution_->cdf(first_value_ + (static_cast<double>(cell) - 0.5) * spacing_);
  return static_cast<double>(cell) / static_cast<double>(cells_);
}

std::int64_t Dimension::cell_at(double unit_value) const {
  const std::int64_t cell =
      !edges_.empty() ? std::ranges::upper_bound(edges_, unit_value) - edges_.begin() - 1
      : distribution_ ? std::llround((distribution_->quantile(unit_value) - first_value_) / spacing_)
                      : static_cast<std::int64_t>(unit_value * static_cast<double>(cells_));
  return std::clamp<std::int64_t>(cell, 0, cells_ - 1);
}

Coordinate Dimension::coordinate_at(double unit_value) const {
  if (cells_ == 0) return {.real = distribution_->rounded_quantile(unit_value)};
  const std::int64_t cell = cell_at(unit_value);
  return {index_of_cell_.empty() ? cell : index_of_cell_[static_cast<std::size_t>(cell)]};
}

double Dimension::unit_value_of(const Coordinate& coordinate) const {
  if (coordinate.is_absent()) return NAN;
  if (cells_ == 0) return distribution_->cdf(coordinate.real);
  return middle_of(cell_of_index_.empty() ? coordinate.index
                                          : cell_of_index_[static_cast<std::size_t>(coordinate.index)]);
}

std::optional<double> Dimension::unit_value_near(const Value& value) const {
  if (cells_ == 0) {
    const bool is_inside = value.is_number() && distribution_->contains(value.real());
    return is_inside ? std::optional(distribution_->cdf(value.real())) : std::nullopt;
  }
  if (!is_ordered_) {
    for (std::int64_t cell = 0; cell < cells_; ++cell) {
      if (value_in(cell).identity() == value.identity()) return middle_of(cell);
    }
    return std::nullopt;
  }
  if (!value.is_number() || value.real() < value_in(0).real() || value.real() > value_in(cells_ - 1).real())
    return std::nullopt;
  std::int64_t low = 0;
  for (std::int64_t high = cells_ - 1; high - low > 1;) {
    const std::int64_t middle = std::midpoint(low, high);
    (value_in(middle).real() <= value.real() ? low : high) = middle;
  }
  const bool is_nearer_next =
      low + 1 < cells_ && value.real() > std::midpoint(value_in(low).real(), value_in(low + 1).real());
  return middle_of(is_nearer_next ? low + 1 : low);
}

Value Dimension::value_in(std::int64_t cell) const {
  return parameter_->choices.at(
      parameter_->choice_at(index_of_cell_.empty() ? cell : index_of_cell_[static_cast<std::size_t>(cell)]));
}

UnitCube::UnitCube(const Space& space) : space_(space) {
  for (std::size_t axis = 0; axis < space.axes().size(); ++axis) {
    const Axis& shape = space.axes()[axis];
    if (shape.size > 1 || space.parameters()[shape.members.front()].is_continuous())
      dimensions_.emplace_back(space, axis);
  }
}

std::optional<Coordinates> UnitCube::coordinates_at(const UnitVector& unit_vector) const {
  Coordinates coordinates(space_.axes().size());
  for (std::size_t i = 0; i < size(); ++i)
    coordinates[dimensions_[i].axis()] = dimensions_[i].coordinate_at(unit_vector[i]);
  return space_.rules().apply_to(coordinates) ? std::optional(std::move(coordinates)) : std::nullopt;
}

std::optional<UnitVector> UnitCube::snap_to_cells(UnitVector unit_vector) const {
  Coordinates coordinates(space_.axes().size());
  for (std::size_t i = 0; i < size(); ++i) {
    const Dimension& dimension = dimensions_[i];
    if (dimension.cells() > 0) {
      unit_vector[i] =
          dimension.unit_value_of(coordinates[dimension.axis()] = dimension.coordinate_at(unit_vector[i]));
    } else if (!space_.rules().tests().empty()) {
      coordinates[dimension.axis()].real = dimension.parameter().distribution->quantile(unit_vector[i]);
    }
  }
  if (!space_.rules().apply_to(coordinates)) return std::nullopt;
  for (std::size_t i = 0; i < size(); ++i) {
    if (coordinates[dimensions_[i].axis()].is_absent()) unit_vector[i] = NAN;
  }
  return unit_vector;
}

UnitVector UnitCube::unit_vector_of(const Coordinates& coordinates) const {
  UnitVector unit_vector(size());
  std::ranges::transform(dimensions_, unit_vector.begin(),
                         [&](const Dimension& each) { return each.unit_value_of(coordinates[each.axis()]); });
  return unit_vector;
}

std::optional<UnitVector> UnitCube::unit_vector_near(const Point& point) const {
  if (const auto coordinates = space_.locate(point)) return unit_vector_of(*coordinates);
  UnitVector unit_vector(size(), NAN);
  for (std::size_t i = 0; i < size(); ++i) {
    const Parameter& parameter = dimensions_[i].parameter();
    const Value* value = find_path(point, parameter.name);
    if (value == nullptr) continue;
    const auto unit_value = dimensions_[i].unit_value_near(*value);
    if (!unit_value) return std::nullopt;
    unit_vector[i] = *unit_value;
  }
  const bool is_unknown = std::ranges::all_of(unit_vector, [](double each) { return std::isnan(each); });
  return is_unknown ? std::nullopt : std::optional(unit_vector);
}

std::string UnitCube::identity() const {
  std::string text;
  for (const Parameter& parameter : space_.parameters()) {
    if (parameter.varies())
      text +=
          (parameter.distribution ? parameter.distribution->identity() : "") + parameter.choices.identity();
  }
  return text;
}

}  // namespace sweep
