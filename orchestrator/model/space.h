#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/choices.h"
#include "orchestrator/model/value.h"

namespace sweep {

// A value for each parameter.
using Point = Fields;

struct Parameter {
  std::string name;
  Choices choices;
  std::optional<Value> earlier_default;  // what trials from before this parameter existed had
};

// A grid that is never spelled out. Positions count as nested loops do, the last parameter fastest.
class Space {
 public:
  // False, and no change, when the grid would outgrow a 64-bit count.
  bool add(Parameter parameter);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  std::vector<std::string> names() const;
  std::int64_t size() const { return size_; }

  Point at(std::int64_t position) const;
  std::optional<std::int64_t> position_of(const Point& point) const;

  // A stored point, with the defaults of the parameters that it lacks.
  Point with_defaults(Point point) const;

  // While this stays the same, so does the position of every stored point.
  std::string identity() const;

 private:
  std::vector<Parameter> parameters_;
  std::int64_t size_ = 1;
};

// Below 2^31, which every library accepts. It does not depend on the point's place in the grid.
std::int64_t trial_seed(std::int64_t sweep_seed, const Point& point, int repeat = 0);

}  // namespace sweep
