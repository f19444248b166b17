#include "orchestrator/model/space.h"

#include <fmt/format.h>

#include "orchestrator/base/text.h"

namespace sweep {

bool Space::add(Parameter parameter) {
  std::int64_t size = 0;
  if (__builtin_mul_overflow(size_, parameter.choices.size(), &size)) return false;
  size_ = size;
  parameters_.push_back(std::move(parameter));
  return true;
}

std::vector<std::string> Space::names() const {
  std::vector<std::string> names;
  names.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) names.push_back(parameter.name);
  return names;
}

Point Space::at(std::int64_t position) const {
  Point point(parameters_.size());
  for (std::size_t i = parameters_.size(); i-- > 0;) {
    const Choices& choices = parameters_[i].choices;
    point[i] = {parameters_[i].name, choices.at(position % choices.size())};
    position /= choices.size();
  }
  return point;
}

std::optional<std::int64_t> Space::position_of(const Point& point) const {
  if (point.size() != parameters_.size()) return std::nullopt;
  std::int64_t position = 0;
  for (const Parameter& parameter : parameters_) {
    const Value* value = find_field(point, parameter.name);
    const auto index = value == nullptr ? std::nullopt : parameter.choices.index_of(*value);
    if (!index) return std::nullopt;
    position = position * parameter.choices.size() + *index;
  }
  return position;
}

Point Space::with_defaults(Point point) const {
  for (const Parameter& parameter : parameters_) {
    if (parameter.earlier_default && find_field(point, parameter.name) == nullptr) {
      point.push_back({parameter.name, *parameter.earlier_default});
    }
  }
  return point;
}

std::string Space::identity() const {
  std::vector<std::string> parts;
  for (const Parameter& parameter : parameters_) {
    parts.push_back(parameter.name);
    parts.push_back(parameter.choices.identity());
    parts.push_back(parameter.earlier_default ? parameter.earlier_default->identity() : "");
  }
  return Value(parts).json();
}

std::int64_t trial_seed(std::int64_t sweep_seed, const Point& point, int repeat) {
  return static_cast<std::int64_t>(
      stable_hash(fmt::format("{} {} {}", sweep_seed, repeat, Value(point).identity())) >> 33);
}

}  // namespace sweep
