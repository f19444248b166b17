#pragma once

// The points that the user asks for, by `start_with` or `sweep add`.

#include "orchestrator/model/space.h"

namespace sweep {

struct RequestedPoint {
  Point point;
  std::optional<Coordinates> coordinates;  // nullopt if a value that the user gave is outside the space
  std::int64_t key = 0;                    // `Space::key_of`, or else `key_outside_space`
};

// It is negative, unlike the key of any point of a space.
std::int64_t key_outside_space(const Point& point);

// Makes a whole point from some of its values, which are given by dotted name and need not lie in the space.
// The other parameters get their values in `preferred` where the space allows, and are otherwise drawn with
// the seed. Returns nullopt if `when` or `exclude` rules out every point that it tries.
std::optional<RequestedPoint> complete_point(const Space& space, const Fields& given, const Point& preferred,
                                             std::int64_t seed);

// Finds a point that was completed earlier. Returns nullopt if the space has since changed so that a value
// which the user did not give is missing or outside it, as when a constant has changed.
std::optional<RequestedPoint> restore_point(const Space& space, const Fields& given, const Point& point);

// Whether the value is one of the parameter's choices, or within its range.
bool is_in_space(const Parameter& parameter, const Value& value);

}  // namespace sweep
