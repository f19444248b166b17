#include "orchestrator/model/constraints.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace sweep {
namespace {

bool holds(const Pattern& pattern, const Coordinates& place) {
  return std::ranges::all_of(pattern, [&](const Match& match) { return match.holds(place); });
}

std::int64_t capped_product(std::int64_t a, std::int64_t b) {
  return __builtin_mul_overflow(a, b, &a) ? INT64_MAX : a;
}

std::int64_t capped_sum(std::int64_t a, std::int64_t b) {
  return __builtin_add_overflow(a, b, &a) ? INT64_MAX : a;
}

}  // namespace

bool Match::holds(const Coordinates& place) const {
  return std::ranges::binary_search(indices, place[axis].index);
}

const Pattern* Constraints::condition_of(std::size_t axis) const {
  const auto found = std::ranges::find(conditions_, axis, &Condition::axis);
  return found == conditions_.end() ? nullptr : &found->pattern;
}

std::vector<std::size_t> Constraints::axes_behind(const Pattern& pattern) const {
  std::vector<std::size_t> axes;
  const auto add = [&](const Pattern& more) {
    for (const Match& match : more) {
      if (std::ranges::find(axes, match.axis) == axes.end()) axes.push_back(match.axis);
    }
  };
  add(pattern);
  for (std::size_t visited = 0; visited < axes.size();) {
    if (const Pattern* condition = condition_of(axes[visited++])) add(*condition);
  }
  return axes;
}

bool Constraints::add_condition(std::size_t axis, Pattern pattern) {
  const std::vector<std::size_t> behind = axes_behind(pattern);
  if (std::ranges::find(behind, axis) != behind.end()) return false;
  // Its ancestors, then itself, then the rest: each group is in order already.
  const auto rest = std::stable_partition(conditions_.begin(), conditions_.end(), [&](const Condition& each) {
    return std::ranges::find(behind, each.axis) != behind.end();
  });
  conditions_.insert(rest, {axis, std::move(pattern)});
  return true;
}

bool Constraints::mentions(std::size_t axis) const {
  const auto names_it = [&](const Pattern& pattern) {
    return std::ranges::count(pattern, axis, &Match::axis) > 0;
  };
  return is_conditional(axis) || std::ranges::any_of(exclusions_, names_it) ||
         std::ranges::any_of(conditions_, names_it, &Condition::pattern);
}

bool Constraints::settle(Coordinates& place) const {
  for (const auto& [axis, pattern] : conditions_) {
    if (!holds(pattern, place)) place[axis] = {Coordinate::kAbsent};
  }
  return std::ranges::none_of(exclusions_, [&](const Pattern& pattern) { return holds(pattern, place); });
}

std::optional<std::size_t> Constraints::axis_to_advance(const Coordinates& indices) const {
  Coordinates settled = indices;
  settle(settled);
  std::optional<std::size_t> earliest;
  const auto blame = [&](const Pattern& pattern, std::size_t at_least) {
    earliest =
        std::min(earliest.value_or(SIZE_MAX), std::max(at_least, std::ranges::max(axes_behind(pattern))));
  };
  for (const auto& [axis, pattern] : conditions_) {
    // No later index of an absent axis would do either.
    if (settled[axis].is_absent() && indices[axis].index != 0) blame(pattern, axis == 0 ? 0 : axis - 1);
  }
  for (const Pattern& pattern : exclusions_) {
    if (holds(pattern, settled)) blame(pattern, 0);
  }
  return earliest;
}

// Walks the axes that are tied together. Indices that no rule names are all alike, and are walked as one.
class Constraints::Counter {
 public:
  Counter(const Constraints& rules, const std::vector<std::int64_t>& sizes)
      : rules_(rules), sizes_(sizes), place_(sizes.size()), named_(sizes.size()) {
    for (const Condition& condition : rules.conditions_) {
      for (const Match& match : condition.pattern)
        named_[match.axis].insert(match.indices.begin(), match.indices.end());
    }
  }

  std::optional<std::int64_t> count() {
    std::int64_t total = 1;
    for (auto& [label, axes] : tied_axes()) {
      axes_ = std::move(axes);
      std::vector<const Pattern*> live;
      for (const Pattern& pattern : rules_.exclusions_) {
        if (std::ranges::count(axes_, pattern.front().axis) > 0) live.push_back(&pattern);
      }
      total = capped_product(total, count_from(0, live));
    }
    return work_left_ > 0 ? std::optional(total) : std::nullopt;
  }

 private:
  // Each group with its conditional axes last.
  std::map<std::size_t, std::vector<std::size_t>> tied_axes() const {
    std::vector<std::size_t> labels(sizes_.size());
    std::iota(labels.begin(), labels.end(), 0);
    const auto tie = [&](std::size_t axis, const Pattern& pattern) {
      for (const Match& match : pattern)
        std::ranges::replace(labels, std::size_t{labels[match.axis]}, std::size_t{labels[axis]});
    };
    for (const Condition& condition : rules_.conditions_) tie(condition.axis, condition.pattern);
    for (const Pattern& pattern : rules_.exclusions_) tie(pattern.front().axis, pattern);
    std::map<std::size_t, std::vector<std::size_t>> groups;
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
      if (!rules_.is_conditional(axis)) groups[labels[axis]].push_back(axis);
    }
    for (const Condition& condition : rules_.conditions_)
      groups[labels[condition.axis]].push_back(condition.axis);
    return groups;
  }

  // `live` are the exclusions that the axes so far have not ruled out.
  std::int64_t count_from(std::size_t depth, const std::vector<const Pattern*>& live) {
    if (depth == axes_.size()) return live.empty() ? 1 : 0;
    const std::size_t axis = axes_[depth];
    const auto count_at = [&](std::int64_t index) -> std::int64_t {
      if ((work_left_ -= 1 + std::ssize(live)) <= 0) return 0;
      place_[axis].index = index;
      std::vector<const Pattern*> still_live = live;
      std::erase_if(still_live, [&](const Pattern* pattern) {
        return std::ranges::any_of(
            *pattern, [&](const Match& match) { return match.axis == axis && !match.holds(place_); });
      });
      return count_from(depth + 1, still_live);
    };
    const Pattern* condition = rules_.condition_of(axis);
    if (condition != nullptr && !holds(*condition, place_)) return count_at(Coordinate::kAbsent);

    std::set<std::int64_t> named = named_[axis];
    for (const Pattern* pattern : live) {
      for (const Match& match : *pattern) {
        if (match.axis == axis) named.insert(match.indices.begin(), match.indices.end());
      }
    }
    const std::int64_t unnamed = sizes_[axis] - std::ssize(named);
    std::int64_t total = unnamed > 0 ? capped_product(unnamed, count_at(sizes_[axis])) : 0;
    for (const std::int64_t index : named) total = capped_sum(total, count_at(index));
    return total;
  }

  const Constraints& rules_;
  const std::vector<std::int64_t>& sizes_;
  Coordinates place_;
  std::vector<std::set<std::int64_t>> named_;  // by conditions
  std::vector<std::size_t> axes_;
  std::int64_t work_left_ = 10'000'000;
};

std::optional<std::int64_t> Constraints::count(const std::vector<std::int64_t>& sizes) const {
  return Counter(*this, sizes).count();
}

std::string Constraints::identity() const {
  std::string text;
  const auto write = [&](const Pattern& pattern) {
    for (const Match& match : pattern)
      text += fmt::format(" {}={}", match.axis, fmt::join(match.indices, ","));
  };
  for (const auto& [axis, pattern] : conditions_) {
    text += fmt::format("; {} when", axis);
    write(pattern);
  }
  for (const Pattern& pattern : exclusions_) {
    text += "; not";
    write(pattern);
  }
  return text;
}

}  // namespace sweep
