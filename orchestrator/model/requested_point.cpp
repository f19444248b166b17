#include "orchestrator/model/requested_point.h"

#include <algorithm>

#include "orchestrator/base/random.h"
#include "orchestrator/model/unit_cube.h"

namespace sweep {
namespace {

// The first coordinate that agrees with the values which `point` has on this axis. Nothing if it has none.
std::optional<Coordinate> coordinate_with(const Space& space, const Axis& axis, const Fields& point) {
  std::vector<std::pair<const Parameter*, std::int64_t>> zipped_choices;
  for (const std::size_t member : axis.members) {
    const Parameter& parameter = space.parameters()[member];
    const Value* value = parameter.formula ? nullptr : find_path(point, parameter.name);
    if (value == nullptr) continue;
    if (!is_in_space(parameter, *value)) return Coordinate{Coordinate::kOutside};
    if (parameter.is_continuous()) return Coordinate{.real = value->real()};
    const std::int64_t choice = parameter.choices.index_of(*value).value();
    if (parameter.zipped.empty()) return Coordinate{choice};
    zipped_choices.emplace_back(&parameter, choice);
  }
  if (zipped_choices.empty()) return std::nullopt;
  for (std::int64_t index = 0; index < axis.size; ++index) {
    const auto agrees = [&](const auto& each) { return each.first->choice_at(index) == each.second; };
    if (std::ranges::all_of(zipped_choices, agrees)) return Coordinate{index};
  }
  return Coordinate{Coordinate::kOutside};
}

std::optional<RequestedPoint> try_point(const Space& space, const Fields& given, const Point& preferred,
                                        Coordinates filled) {
  Coordinates placed = filled;
  Fields outside;
  for (std::size_t i = 0; i < filled.size(); ++i) {
    const Axis& axis = space.axes()[i];
    const auto usual = coordinate_with(space, axis, preferred);
    if (usual && usual->index != Coordinate::kOutside) filled[i] = *usual;
    placed[i] = coordinate_with(space, axis, given).value_or(filled[i]);
    if (placed[i].index != Coordinate::kOutside) continue;
    for (const std::size_t member : axis.members) {
      const std::string& name = space.parameters()[member].name;
      if (const Value* value = find_field(given, name)) outside.push_back({name, *value});
    }
  }
  const SpaceRules& rules = space.rules();
  rules.apply_conditions(placed);
  if (rules.matches_excluded_pattern(placed)) return std::nullopt;
  for (std::size_t i = 0; i < filled.size(); ++i) {
    if (placed[i].index != Coordinate::kOutside) filled[i] = placed[i];
  }
  Point point = space.point_at(filled, outside);
  const auto is_kept = [&](const Field& each) { return find_path(point, each.name) != nullptr; };
  const auto excludes = [&](const ExclusionTest& test) { return test.formula->holds_for(point); };
  if (!std::ranges::all_of(given, is_kept) || std::ranges::any_of(rules.tests(), excludes))
    return std::nullopt;
  if (outside.empty()) return RequestedPoint{std::move(point), filled, space.key_of(filled)};
  const std::int64_t key = key_outside_space(point);
  return RequestedPoint{std::move(point), std::nullopt, key};
}

}  // namespace

std::int64_t key_outside_space(const Point& point) {
  return -1 - static_cast<std::int64_t>(stable_hash(Value(point).identity()) >> 1);
}

bool is_in_space(const Parameter& parameter, const Value& value) {
  if (!parameter.is_continuous()) return parameter.choices.index_of(value).has_value();
  return value.is_number() && parameter.distribution->contains(value.real());
}

std::optional<RequestedPoint> complete_point(const Space& space, const Fields& given, const Point& preferred,
                                             std::int64_t seed) {
  constexpr int kMaxDraws = 2000;
  const UnitCube cube(space);
  for (int draw = 0; draw < kMaxDraws; ++draw) {
    Coordinates drawn(space.axes().size());
    for (const Dimension& dimension : cube.dimensions()) {
      // A stream for each name, so that a change of one parameter leaves the others' draws as they are.
      Random random(seed ^ draw, stable_hash(dimension.parameter().name + Value(given).identity()));
      drawn[dimension.axis()] = dimension.coordinate_at(random.uniform());
    }
    // If the preferred values do not fit, give up more and more of them.
    Point kept = preferred;
    Random random(seed, static_cast<std::uint64_t>(draw));
    std::erase_if(kept, [&](const Field&) { return random.uniform() < draw / 100.0; });
    if (auto point = try_point(space, given, kept, std::move(drawn))) return point;
  }
  return std::nullopt;
}

std::optional<RequestedPoint> restore_point(const Space& space, const Fields& given, const Point& point) {
  if (const auto coordinates = space.locate(point))
    return RequestedPoint{space.point_at(*coordinates), coordinates, space.key_of(*coordinates)};
  const Point filled = space.with_defaults(point);
  const auto restored = try_point(space, given, filled, Coordinates(space.axes().size()));
  return restored && Value(restored->point).identity() == Value(filled).identity() ? restored : std::nullopt;
}

}  // namespace sweep
