#include "orchestrator/search/cube.h"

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
  if (distribution_)
    return distribution_->unit_of(first_value_ + (static_cast<double>(cell) - 0.5) * spacing_);
  return static_cast<double>(cell) / static_cast<double>(cells_);
}

std::int64_t Dimension::cell_at(double unit) const {
  const std::int64_t cell = !edges_.empty() ? std::ranges::upper_bound(edges_, unit) - edges_.begin() - 1
                            : distribution_
                                ? std::llround((distribution_->quantile(unit) - first_value_) / spacing_)
                                : static_cast<std::int64_t>(unit * static_cast<double>(cells_));
  return std::clamp<std::int64_t>(cell, 0, cells_ - 1);
}

Coordinate Dimension::coordinate_at(double unit) const {
  if (cells_ == 0) return {.real = distribution_->short_quantile(unit)};
  const std::int64_t cell = cell_at(unit);
  return {index_of_cell_.empty() ? cell : index_of_cell_[static_cast<std::size_t>(cell)]};
}

double Dimension::unit_of(const Coordinate& coordinate) const {
  if (coordinate.is_absent()) return NAN;
  if (cells_ == 0) return distribution_->unit_of(coordinate.real);
  return middle_of(cell_of_index_.empty() ? coordinate.index
                                          : cell_of_index_[static_cast<std::size_t>(coordinate.index)]);
}

Cube::Cube(const Space& space) : space_(space) {
  for (std::size_t axis = 0; axis < space.axes().size(); ++axis) {
    const Axis& shape = space.axes()[axis];
    if (shape.size > 1 || space.parameters()[shape.members.front()].is_continuous())
      dimensions_.emplace_back(space, axis);
  }
}

std::optional<Coordinates> Cube::coordinates_at(const UnitVector& units) const {
  Coordinates place(space_.axes().size());
  for (std::size_t i = 0; i < size(); ++i)
    place[dimensions_[i].axis()] = dimensions_[i].coordinate_at(units[i]);
  return space_.constraints().settle(place) ? std::optional(std::move(place)) : std::nullopt;
}

std::optional<UnitVector> Cube::snapped(UnitVector units) const {
  Coordinates place(space_.axes().size());
  for (std::size_t i = 0; i < size(); ++i) {
    const Dimension& dimension = dimensions_[i];
    if (dimension.cells() > 0)
      units[i] = dimension.unit_of(place[dimension.axis()] = dimension.coordinate_at(units[i]));
  }
  if (!space_.constraints().settle(place)) return std::nullopt;
  for (std::size_t i = 0; i < size(); ++i) {
    if (place[dimensions_[i].axis()].is_absent()) units[i] = NAN;
  }
  return units;
}

UnitVector Cube::units_of(const Coordinates& place) const {
  UnitVector units(size());
  std::ranges::transform(dimensions_, units.begin(),
                         [&](const Dimension& each) { return each.unit_of(place[each.axis()]); });
  return units;
}

std::string Cube::identity() const {
  std::string text;
  for (const Parameter& parameter : space_.parameters()) {
    if (parameter.varies())
      text +=
          (parameter.distribution ? parameter.distribution->identity() : "") + parameter.choices.identity();
  }
  return text;
}

}  // namespace sweep
