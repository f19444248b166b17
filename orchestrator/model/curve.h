#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace sweep {

struct CurvePoint {
  std::int64_t epoch = 0;
  double value = 0;
};

// Like `==`, but NaN equals NaN.
inline bool is_same_value(double a, double b) {
  return a == b || (std::isnan(a) && std::isnan(b));
}

// One metric's value at each epoch that reported it, in order. It takes 16 bytes for each. In a curve by
// step, the epochs are step numbers.
class Curve {
 public:
  Curve(std::initializer_list<CurvePoint> ascending) : points_(ascending) {}
  Curve() = default;

  bool empty() const { return points_.empty(); }
  std::int64_t size() const { return std::ssize(points_); }
  const CurvePoint& back() const { return points_.back(); }
  auto begin() const { return points_.begin(); }
  auto end() const { return points_.end(); }

  bool contains(std::int64_t epoch) const {
    return std::ranges::binary_search(points_, epoch, {}, &CurvePoint::epoch);
  }
  std::span<const CurvePoint> before(std::int64_t epoch) const {
    return {points_.begin(), std::ranges::lower_bound(points_, epoch, {}, &CurvePoint::epoch)};
  }
  std::span<const CurvePoint> after(std::int64_t epoch) const {
    return {std::ranges::upper_bound(points_, epoch, {}, &CurvePoint::epoch), points_.end()};
  }

  // A fold begins wherever the script's own count of epochs started over. The first fold is not listed.
  const std::vector<std::int64_t>& fold_starts() const { return fold_starts_; }
  void start_fold(std::int64_t epoch) {
    if (fold_starts_.empty() || fold_starts_.back() < epoch) fold_starts_.push_back(epoch);
  }

  void set(std::int64_t epoch, double value) {
    const auto point = empty() || back().epoch < epoch ? points_.end() : first_from(epoch);
    if (point != points_.end() && point->epoch == epoch) {
      point->value = value;
    } else {
      points_.insert(point, {epoch, value});
    }
  }
  void erase_from(std::int64_t epoch) {
    points_.erase(first_from(epoch), points_.end());
    fold_starts_.erase(std::ranges::lower_bound(fold_starts_, epoch), fold_starts_.end());
  }

 private:
  std::vector<CurvePoint>::iterator first_from(std::int64_t epoch) {
    return std::ranges::lower_bound(points_, epoch, {}, &CurvePoint::epoch);
  }

  std::vector<CurvePoint> points_;
  std::vector<std::int64_t> fold_starts_;
};

}  // namespace sweep
