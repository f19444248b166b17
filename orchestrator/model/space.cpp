#include "orchestrator/model/space.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <span>

#include "orchestrator/base/text.h"

namespace sweep {
namespace {

void put_nested(Fields& fields, std::span<const std::string> path, Value value) {
  if (path.size() == 1) return fields.push_back({path.front(), std::move(value)});
  auto group = std::ranges::find(fields, path.front(), &Field::name);
  if (group == fields.end()) group = fields.insert(group, {path.front(), Fields()});
  Fields inner = group->value.fields();
  put_nested(inner, path.subspan(1), std::move(value));
  group->value = std::move(inner);
}

void put(Point& point, const Parameter& parameter, Value value) {
  put_nested(point, parameter.path.empty() ? std::span(&parameter.name, 1) : parameter.path,
             std::move(value));
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

}  // namespace

bool Space::add(Parameter parameter, std::optional<std::size_t> zipped_to) {
  if (!zipped_to) {
    const std::int64_t size =
        parameter.zipped.empty() ? parameter.choices.size() : std::ssize(parameter.zipped);
    axes_.push_back({.size = std::max<std::int64_t>(size, 1)});
    if (positions_ && __builtin_mul_overflow(*positions_, axes_.back().size, &*positions_))
      positions_.reset();
  }
  axis_of_.push_back(zipped_to.value_or(axes_.size() - 1));
  axes_[axis_of_.back()].members.push_back(parameters_.size());
  has_continuous_ |= parameter.is_continuous();
  has_formulas_ |= parameter.formula != nullptr;
  for (std::vector<std::string> group = parameter.path; group.size() > 1;) {
    group.pop_back();
    add_once(groups_, join(group, "."));
  }
  parameters_.push_back(std::move(parameter));
  return positions_.has_value();
}

bool Space::set_rules(SpaceRules rules) {
  rules_ = std::move(rules);
  std::vector<std::int64_t> sizes(axes_.size());
  std::ranges::transform(axes_, sizes.begin(), &Axis::size);
  count_ = rules_.count(sizes);
  return count_.has_value();
}

std::vector<std::string> Space::names() const {
  std::vector<std::string> names = groups_;
  for (const Parameter& parameter : parameters_) names.push_back(parameter.name);
  return names;
}

std::vector<std::string> Space::top_level_names() const {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters_)
    add_once(names, parameter.path.empty() ? parameter.name : parameter.path.front());
  return names;
}

std::optional<std::int64_t> Space::size() const {
  if (has_continuous_ || !positions_) return std::nullopt;
  return count_.value_or(*positions_);
}

Coordinates Space::coordinates_at(std::int64_t position) const {
  Coordinates coordinates(axes_.size());
  for (std::size_t i = axes_.size(); i-- > 0; position /= axes_[i].size)
    coordinates[i].index = position % axes_[i].size;
  rules_.apply_conditions(coordinates);
  return coordinates;
}

std::optional<std::int64_t> Space::first_position_from(std::int64_t position) const {
  Coordinates indices(axes_.size());
  std::vector<std::int64_t> strides(axes_.size());
  for (const std::int64_t start = position; position < positions_.value_or(0);) {
    if (rules_.is_empty()) return position;
    std::int64_t stride = 1;
    for (std::size_t i = axes_.size(); i-- > 0; stride *= axes_[i].size) {
      strides[i] = stride;
      indices[i].index = position / stride % axes_[i].size;
    }
    const auto axis = rules_.axis_to_advance(indices);
    if (!axis) return position;
    position = (position / strides[*axis] + 1) * strides[*axis];
    // If no rule mentions an axis and one of its indices gave no valid point, its others give none either.
    for (std::size_t i = *axis + 1; i-- > 0;) {
      if (position % strides[i] != 0 || position - strides[i] < start) break;
      const std::int64_t block = strides[i] * axes_[i].size;
      if (position % block != 0 && !rules_.mentions(i)) position += block - position % block;
    }
  }
  return std::nullopt;
}

std::int64_t Space::key_of(const Coordinates& coordinates) const {
  if (size()) {
    std::int64_t position = 0;
    for (std::size_t i = 0; i < axes_.size(); ++i)
      position = position * axes_[i].size + std::max<std::int64_t>(coordinates[i].index, 0);
    return position;
  }
  std::uint64_t hash = 0;
  for (const auto& [index, real] : coordinates)
    hash = mix_bits(mix_bits(hash + 2 + static_cast<std::uint64_t>(index)) +
                    std::bit_cast<std::uint64_t>(real + 0.0));
  return static_cast<std::int64_t>(hash >> 1);
}

Point Space::point_at(const Coordinates& coordinates, const Fields& replacements) const {
  Point point;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    const Coordinate& at = coordinates[axis_of_[i]];
    if (at.is_absent() || parameter.formula) continue;
    const Value* replacement = find_field(replacements, parameter.name);
    put(point, parameter,
        replacement != nullptr      ? *replacement
        : parameter.is_continuous() ? Value(at.real)
                                    : parameter.choices.at(parameter.choice_at(at.index)));
  }
  for (std::size_t i = 0; has_formulas_ && i < parameters_.size(); ++i) {
    if (!parameters_[i].formula || coordinates[axis_of_[i]].is_absent()) continue;
    if (auto value = parameters_[i].formula->evaluate(point)) put(point, parameters_[i], std::move(*value));
  }
  return point;
}

Point Space::example() const {
  Point point;
  for (const Parameter& parameter : parameters_) put(point, parameter, parameter.example());
  return point;
}

Fields Space::flatten(const Point& point, const std::string& prefix) const {
  Fields flat;
  for (const auto& [name, value] : point) {
    if (value.kind() == Value::Kind::kMap && std::ranges::count(groups_, prefix + name) > 0) {
      std::ranges::move(flatten(value.fields(), prefix + name + "."), std::back_inserter(flat));
    } else {
      flat.push_back({prefix + name, value});
    }
  }
  return flat;
}

std::optional<Coordinate> Space::coordinate_on(const Axis& axis, const Fields& flat) const {
  std::vector<std::int64_t> choices;
  for (const std::size_t member : axis.members) {
    const Parameter& parameter = parameters_[member];
    if (parameter.formula) return Coordinate{};
    const Value* value = find_field(flat, parameter.name);
    if (value == nullptr && parameter.default_value) value = &*parameter.default_value;
    if (value == nullptr) return std::nullopt;
    if (parameter.is_continuous()) {
      if (!value->is_number() || !parameter.distribution->contains(value->real())) return std::nullopt;
      return Coordinate{.real = value->real()};
    }
    const auto choice = parameter.choices.index_of(*value);
    if (!choice) return std::nullopt;
    if (parameter.zipped.empty()) return Coordinate{*choice};
    choices.push_back(*choice);
  }
  for (std::int64_t index = 0; index < axis.size; ++index) {
    const auto choice_of = [&](std::size_t member) { return parameters_[member].choice_at(index); };
    if (std::ranges::equal(axis.members, choices, {}, choice_of)) return Coordinate{index};
  }
  return std::nullopt;
}

std::optional<Coordinates> Space::locate(const Point& point) const {
  const Fields flat = flatten(point);
  Coordinates coordinates;
  for (const Axis& axis : axes_)
    coordinates.push_back(coordinate_on(axis, flat).value_or(Coordinate{Coordinate::kOutside}));
  rules_.apply_conditions(coordinates);
  std::size_t used = 0;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Coordinate& at = coordinates[axis_of_[i]];
    if (at.index == Coordinate::kOutside) return std::nullopt;
    if (!at.is_absent() && find_field(flat, parameters_[i].name) != nullptr) ++used;
  }
  if (used != flat.size() || !rules_.apply_to(coordinates) ||
      (has_formulas_ && !has_computed_values(flat, coordinates)))
    return std::nullopt;
  return coordinates;
}

// Whether a stored point has the values that today's formulas give it.
bool Space::has_computed_values(const Fields& flat, const Coordinates& coordinates) const {
  const Fields computed = flatten(point_at(coordinates));
  return std::ranges::all_of(parameters_, [&](const Parameter& parameter) {
    if (!parameter.formula) return true;
    const Value* wanted = find_field(computed, parameter.name);
    const Value* stored = find_field(flat, parameter.name);
    if (wanted == nullptr) return stored == nullptr;
    if (stored == nullptr && parameter.default_value) stored = &*parameter.default_value;
    return stored != nullptr && stored->identity() == wanted->identity();
  });
}

bool Space::is_formula_input(const std::string& name) const {
  return std::ranges::any_of(parameters_, [&](const Parameter& each) {
    return each.formula && std::ranges::count(each.formula->inputs(), name) > 0;
  });
}

Point Space::with_defaults(const Point& point) const {
  Point filled = point;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    if (!parameter.default_value || find_path(point, parameter.name) != nullptr) continue;
    if (rules_.is_conditional(axis_of_[i])) {
      const auto coordinates = locate(point);
      if (!coordinates || (*coordinates)[axis_of_[i]].is_absent()) continue;
    }
    put(filled, parameter, *parameter.default_value);
  }
  return filled;
}

Point Space::as_written(Point point) const {
  const std::vector<std::string> own_names = top_level_names();
  std::erase_if(point, [&](const Field& each) { return std::ranges::count(own_names, each.name) == 0; });
  const auto coordinates = locate(point);
  return coordinates ? point_at(*coordinates) : point;
}

std::string Space::identity() const {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    parts.push_back(parameter.path.empty() ? parameter.name : Value(parameter.path).json());
    parts.push_back(parameter.is_continuous() ? parameter.distribution->identity()
                                              : parameter.choices.identity());
    if (parameter.formula) parts.push_back(parameter.formula->text());
    parts.push_back(parameter.default_value ? parameter.default_value->identity() : "");
    if (!parameter.zipped.empty())
      parts.push_back(fmt::format("{}: {}", axis_of_[i], fmt::join(parameter.zipped, ",")));
  }
  return Value(parts).json() + rules_.identity();
}

std::int64_t trial_seed(std::int64_t sweep_seed, const Point& point, int repeat) {
  return static_cast<std::int64_t>(
      stable_hash(fmt::format("{} {} {}", sweep_seed, repeat, Value(point).identity())) >> 33);
}

}  // namespace sweep
