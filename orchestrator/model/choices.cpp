#include "orchestrator/model/choices.h"

#include <fmt/format.h>

#include <cmath>

#include "orchestrator/base/units.h"

namespace sweep {

std::optional<Value> Choices::add(Value value) {
  const auto [entry, is_new] = index_by_identity_.emplace(value.identity(), size());
  if (!is_new) return at(entry->second);
  listed_.push_back(std::move(value));
  return std::nullopt;
}

std::int64_t Choices::size() const {
  return steps_ ? steps_->count : std::ssize(listed_);
}

Value Choices::at(std::int64_t index) const {
  if (!steps_) return listed_[static_cast<std::size_t>(index)];
  const std::int64_t significand = steps_->first + index * steps_->step;
  if (steps_->integers) return significand;
  return parse_real(fmt::format("{}e{}", significand, steps_->exponent));
}

std::optional<std::int64_t> Choices::index_of(const Value& value) const {
  if (!steps_) {
    const auto found = index_by_identity_.find(value.identity());
    return found == index_by_identity_.end() ? std::nullopt : std::optional(found->second);
  }
  if (!value.is_number()) return std::nullopt;
  const double scaled = value.real() / std::pow(10.0, steps_->exponent);
  if (!(std::abs(scaled) < 2e18)) return std::nullopt;
  const std::int64_t significand = steps_->integers ? value.integer().value_or(0) : std::llround(scaled);
  const std::int64_t index = (significand - steps_->first) / steps_->step;
  if (index < 0 || index >= size() || at(index).identity() != value.identity()) return std::nullopt;
  return index;
}

std::string Choices::identity() const {
  if (!steps_) return Value(listed_).identity();
  return fmt::format("{}+{}*{}e{}", steps_->first, steps_->step, steps_->count, steps_->exponent);
}

}  // namespace sweep
