#include "orchestrator/model/space_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace sweep {
namespace {

bool holds(const PointPattern& pattern, const Coordinates& coordinates) {
  return std::ranges::all_of(pattern, [&](const AxisMatch& match) { return match.holds(coordinates); });
}

// A pattern that is good only for naming these axes.
PointPattern pattern_over(const std::vector<std::size_t>& axes) {
  PointPattern pattern;
  for (const std::size_t axis : axes) pattern.push_back({axis});
  return pattern;
}

std::int64_t saturating_product(std::int64_t a, std::int64_t b) {
  return __builtin_mul_overflow(a, b, &a) ? INT64_MAX : a;
}

std::int64_t saturating_sum(std::int64_t a, std::int64_t b) {
  return __builtin_add_overflow(a, b, &a) ? INT64_MAX : a;
}

}  // namespace

bool AxisMatch::holds(const Coordinates& coordinates) const {
  return std::ranges::binary_search(indices, coordinates[axis].index);
}

const PointPattern* SpaceRules::condition_of(std::size_t axis) const {
  const auto found = std::ranges::find(conditions_, axis, &Condition::axis);
  return found == conditions_.end() ? nullptr : &found->pattern;
}

std::vector<std::size_t> SpaceRules::dependencies_of(const PointPattern& pattern) const {
  std::vector<std::size_t> axes;
  const auto add = [&](const PointPattern& more) {
    for (const AxisMatch& match : more) {
      if (std::ranges::find(axes, match.axis) == axes.end()) axes.push_back(match.axis);
    }
  };
  add(pattern);
  for (std::size_t visited = 0; visited < axes.size();) {
    if (const PointPattern* condition = condition_of(axes[visited++])) add(*condition);
  }
  return axes;
}

bool SpaceRules::add_condition(std::size_t axis, PointPattern pattern) {
  const std::vector<std::size_t> dependencies = dependencies_of(pattern);
  if (std::ranges::find(dependencies, axis) != dependencies.end()) return false;
  // Keep dependency order: first the conditions that this one depends on, then this one, then the rest.
  const auto rest = std::stable_partition(conditions_.begin(), conditions_.end(), [&](const Condition& each) {
    return std::ranges::find(dependencies, each.axis) != dependencies.end();
  });
  conditions_.insert(rest, {axis, std::move(pattern)});
  return true;
}

bool SpaceRules::mentions(std::size_t axis) const {
  const auto mentions_axis = [&](const PointPattern& pattern) {
    return std::ranges::count(pattern, axis, &AxisMatch::axis) > 0;
  };
  const auto reads_axis = [&](const ExclusionTest& test) { return std::ranges::count(test.axes, axis) > 0; };
  return is_conditional(axis) || std::ranges::any_of(exclusions_, mentions_axis) ||
         std::ranges::any_of(tests_, reads_axis) ||
         std::ranges::any_of(conditions_, mentions_axis, &Condition::pattern);
}

bool SpaceRules::has_uncounted_tests() const {
  return !std::ranges::all_of(tests_, &ExclusionTest::is_counted);
}

void SpaceRules::apply_conditions(Coordinates& coordinates) const {
  for (const auto& [axis, pattern] : conditions_) {
    if (!holds(pattern, coordinates)) coordinates[axis] = {Coordinate::kAbsent};
  }
}

bool SpaceRules::matches_excluded_pattern(const Coordinates& coordinates) const {
  return std::ranges::any_of(exclusions_,
                             [&](const PointPattern& pattern) { return holds(pattern, coordinates); });
}

bool SpaceRules::apply_to(Coordinates& coordinates) const {
  apply_conditions(coordinates);
  return !matches_excluded_pattern(coordinates) &&
         std::ranges::none_of(tests_, [&](const ExclusionTest& test) { return test.holds(coordinates); });
}

std::optional<std::size_t> SpaceRules::axis_to_advance(const Coordinates& indices) const {
  Coordinates applied = indices;
  apply_conditions(applied);
  std::optional<std::size_t> earliest;
  const auto note_violation = [&](const PointPattern& pattern, std::size_t at_least) {
    earliest =
        std::min(earliest.value_or(SIZE_MAX), std::max(at_least, std::ranges::max(dependencies_of(pattern))));
  };
  for (const auto& [axis, pattern] : conditions_) {
    // Every higher index of an absent axis is invalid too, so advance the axis before it.
    if (applied[axis].is_absent() && indices[axis].index != 0)
      note_violation(pattern, axis == 0 ? 0 : axis - 1);
  }
  for (const PointPattern& pattern : exclusions_) {
    if (holds(pattern, applied)) note_violation(pattern, 0);
  }
  for (const ExclusionTest& test : tests_) {
    if (test.is_counted && test.holds(applied)) note_violation(pattern_over(test.axes), 0);
  }
  return earliest;
}

// Counts the allowed points without listing them. Groups of axes that no rule connects are counted apart, and
// the counts multiplied. Indices that no rule mentions all behave alike, so one is tried for all of them.
class SpaceRules::PointCounter {
 public:
  PointCounter(const SpaceRules& rules, const std::vector<std::int64_t>& sizes)
      : rules_(rules), sizes_(sizes), coordinates_(sizes.size()), mentioned_(sizes.size()) {
    for (const Condition& condition : rules.conditions_) {
      for (const AxisMatch& match : condition.pattern)
        mentioned_[match.axis].insert(match.indices.begin(), match.indices.end());
    }
    for (const ExclusionTest& test : rules.tests_) {
      if (!test.is_counted) continue;
      tests_.push_back(&test);
      for (const std::size_t axis : test.axes) {
        for (std::int64_t index = 0; index < sizes[axis]; ++index) mentioned_[axis].insert(index);
      }
    }
  }

  std::optional<std::int64_t> count() {
    std::int64_t total = 1;
    for (auto& [label, axes] : connected_axes()) {
      axes_ = std::move(axes);
      std::vector<const PointPattern*> open_exclusions;
      for (const PointPattern& pattern : rules_.exclusions_) {
        if (std::ranges::count(axes_, pattern.front().axis) > 0) open_exclusions.push_back(&pattern);
      }
      total = saturating_product(total, count_from(0, open_exclusions));
    }
    return work_left_ > 0 ? std::optional(total) : std::nullopt;
  }

 private:
  // Groups the axes that rules connect. Within a group, the conditional axes come last.
  std::map<std::size_t, std::vector<std::size_t>> connected_axes() const {
    std::vector<std::size_t> labels(sizes_.size());
    std::iota(labels.begin(), labels.end(), 0);
    const auto connect = [&](std::size_t axis, const PointPattern& pattern) {
      for (const AxisMatch& match : pattern)
        std::ranges::replace(labels, std::size_t{labels[match.axis]}, std::size_t{labels[axis]});
    };
    for (const Condition& condition : rules_.conditions_) connect(condition.axis, condition.pattern);
    for (const PointPattern& pattern : rules_.exclusions_) connect(pattern.front().axis, pattern);
    for (const ExclusionTest* test : tests_) connect(test->axes.front(), pattern_over(test->axes));
    std::map<std::size_t, std::vector<std::size_t>> groups;
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
      if (!rules_.is_conditional(axis)) groups[labels[axis]].push_back(axis);
    }
    for (const Condition& condition : rules_.conditions_)
      groups[labels[condition.axis]].push_back(condition.axis);
    return groups;
  }

  // Counts the ways to fill the axes from `depth` on. `open_exclusions` are those that match the earlier
  // axes, and so may still exclude the point.
  std::int64_t count_from(std::size_t depth, const std::vector<const PointPattern*>& open_exclusions) {
    if (depth == axes_.size()) return open_exclusions.empty() && passes_tests() ? 1 : 0;
    const std::size_t axis = axes_[depth];
    const auto count_at = [&](std::int64_t index) -> std::int64_t {
      work_left_ -= 1 + std::ssize(open_exclusions);
      if (work_left_ <= 0) return 0;
      coordinates_[axis].index = index;
      std::vector<const PointPattern*> still_open = open_exclusions;
      std::erase_if(still_open, [&](const PointPattern* pattern) {
        return std::ranges::any_of(*pattern, [&](const AxisMatch& match) {
          return match.axis == axis && !match.holds(coordinates_);
        });
      });
      return count_from(depth + 1, still_open);
    };
    const PointPattern* condition = rules_.condition_of(axis);
    if (condition != nullptr && !holds(*condition, coordinates_)) return count_at(Coordinate::kAbsent);

    std::set<std::int64_t> mentioned = mentioned_[axis];
    for (const PointPattern* pattern : open_exclusions) {
      for (const AxisMatch& match : *pattern) {
        if (match.axis == axis) mentioned.insert(match.indices.begin(), match.indices.end());
      }
    }
    const std::int64_t unmentioned = sizes_[axis] - std::ssize(mentioned);
    std::int64_t total = unmentioned > 0 ? saturating_product(unmentioned, count_at(sizes_[axis])) : 0;
    for (const std::int64_t index : mentioned) total = saturating_sum(total, count_at(index));
    return total;
  }

  bool passes_tests() {
    constexpr std::int64_t kWorkOfTest = 10;
    return std::ranges::none_of(tests_, [&](const ExclusionTest* test) {
      if (std::ranges::count(axes_, test->axes.front()) == 0) return false;
      work_left_ -= kWorkOfTest;
      return test->holds(coordinates_);
    });
  }

  const SpaceRules& rules_;
  std::vector<const ExclusionTest*> tests_;  // the counted ones
  const std::vector<std::int64_t>& sizes_;
  Coordinates coordinates_;
  std::vector<std::set<std::int64_t>> mentioned_;  // for each axis, the indices that conditions and SQL test
  std::vector<std::size_t> axes_;
  std::int64_t work_left_ = 10'000'000;
};

std::optional<std::int64_t> SpaceRules::count(const std::vector<std::int64_t>& sizes) const {
  return PointCounter(*this, sizes).count();
}

std::string SpaceRules::identity() const {
  std::string text;
  const auto write = [&](const PointPattern& pattern) {
    for (const AxisMatch& match : pattern)
      text += fmt::format(" {}={}", match.axis, fmt::join(match.indices, ","));
  };
  for (const auto& [axis, pattern] : conditions_) {
    text += fmt::format("; {} when", axis);
    write(pattern);
  }
  for (const PointPattern& pattern : exclusions_) {
    text += "; not";
    write(pattern);
  }
  for (const ExclusionTest& test : tests_) text += "; not (" + test.formula->text() + ")";
  return text;
}

}  // namespace sweep
