#include "orchestrator/model/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "orchestrator/base/quote.h"
#include "orchestrator/base/text.h"
#include "orchestrator/model/json.h"

// The stored form is a JSON array: [samples, texts, frames, stacks, accumulations].
// - A frame is [function, file, line, library], with each text as its index.
// - A stack is [milliseconds, frame, frame, ...], with each frame as its index.
// - An accumulation is [kind, what, first, latest].
namespace sweep {
namespace {

template <typename Item>
std::size_t place_in(std::vector<Item>& items, const Item& item) {
  const auto place = static_cast<std::size_t>(std::ranges::find(items, item) - items.begin());
  if (place == items.size()) items.push_back(item);
  return place;
}

std::string profile_json(const Profile& profile) {
  std::vector<std::string> texts;
  std::vector<std::string> frames;
  std::vector<std::string> stacks;
  std::vector<std::string> accumulations;
  for (const auto& [stack, seconds] : profile.stacks) {
    std::string cells = std::to_string(std::llround(seconds * 1000));
    for (const auto& [function, file, line, library] : stack) {
      const std::array places = {place_in(texts, json_quote(function)), place_in(texts, json_quote(file)),
                                 place_in(texts, json_quote(library))};
      cells += fmt::format(
          ",{}", place_in(frames, fmt::format("[{},{},{},{}]", places[0], places[1], line, places[2])));
    }
    stacks.push_back("[" + cells + "]");
  }
  for (const auto& [kind, what, first, latest] : profile.accumulations)
    accumulations.push_back(
        fmt::format("[{},{},{},{}]", static_cast<int>(kind), json_quote(what), first, latest));
  return fmt::format("[{},[{}],[{}],[{}],[{}]]", profile.samples, join(texts, ","), join(frames, ","),
                     join(stacks, ","), join(accumulations, ","));
}

// Keeps each stack's innermost line of the user's, what that calls, and the markers before it.
void drop_callers(Profile& profile) {
  std::map<Stack, Seconds> shortened;
  for (const auto& [stack, seconds] : profile.stacks) {
    Stack kept;
    for (const Frame& frame : stack) {
      if (frame.is_users()) std::erase_if(kept, [](const Frame& each) { return !each.is_marker(); });
      kept.push_back(frame);
    }
    shortened[kept] += seconds;
  }
  profile.stacks = std::move(shortened);
}

const Value& cell_of(const Value& list, std::int64_t index) {
  static const Value kNone;
  return index >= 0 && index < std::ssize(list.items()) ? list.items()[static_cast<std::size_t>(index)]
                                                        : kNone;
}

std::int64_t number_in(const Value& list, std::int64_t index) {
  return cell_of(list, index).integer().value_or(0);
}

}  // namespace

bool has_activity(const Stack& stack, std::string_view marker) {
  return std::ranges::any_of(stack, [&](const Frame& frame) { return frame.function == marker; });
}

bool is_waiting(const Stack& stack) {
  return has_activity(stack, activity::kWorkers) || has_activity(stack, activity::kWaiting);
}

const Frame* innermost_users_line(const Stack& stack) {
  const auto found =
      std::find_if(stack.rbegin(), stack.rend(), [](const Frame& each) { return each.is_users(); });
  return found == stack.rend() ? nullptr : &*found;
}

Seconds Profile::seconds() const {
  Seconds total = 0;
  for (const auto& [stack, time] : stacks) total += time;
  return total;
}

void Profile::append(const Profile& later) {
  constexpr std::size_t kMaxStacks = 4000;
  for (const auto& [stack, time] : later.stacks) stacks[stack] += time;
  samples += later.samples;
  if (later.samples > 0) accumulations = later.accumulations;
  if (stacks.size() > kMaxStacks) fold_stacks_below(0.001);
}

void Profile::fold_stacks_below(double share) {
  const Seconds least = share * seconds();
  std::map<Stack, Seconds> with_callees;
  for (const auto& [stack, time] : stacks) {
    for (Stack callers = stack; !callers.empty(); callers.pop_back()) with_callees[callers] += time;
  }
  std::map<Stack, Seconds> folded;
  for (const auto& [stack, time] : stacks) {
    Stack callers = stack;
    while (!callers.empty() && with_callees.at(callers) < least) callers.pop_back();
    folded[callers] += time;
  }
  stacks = std::move(folded);
}

std::string encode_profile(Profile profile) {
  constexpr double kMaxShareWithCallers = 0.05;
  if (profile.samples == 0) return "";
  std::string text = profile_json(profile);
  for (double share = 0.0025; text.size() > kMaxProfileBytes; share *= 1.5) {
    if (share > kMaxShareWithCallers) drop_callers(profile);
    if (share > 1) profile.accumulations.clear();
    profile.fold_stacks_below(share);
    text = profile_json(profile);
  }
  return text;
}

Profile decode_profile(std::string_view text) {
  const Value all = parse_json(text).value_or(Value());
  Profile profile{.samples = number_in(all, 0)};
  const auto text_at = [&](const Value& frame, std::int64_t index) {
    return cell_of(cell_of(all, 1), number_in(frame, index)).argument();
  };
  for (const Value& cells : cell_of(all, 3).items()) {
    Stack stack;
    for (std::int64_t i = 1; i < std::ssize(cells.items()); ++i) {
      const Value& frame = cell_of(cell_of(all, 2), number_in(cells, i));
      stack.push_back(
          {text_at(frame, 0), text_at(frame, 1), static_cast<int>(number_in(frame, 2)), text_at(frame, 3)});
    }
    profile.stacks[stack] += static_cast<double>(number_in(cells, 0)) / 1000;
  }
  for (const Value& cells : cell_of(all, 4).items()) {
    const auto kind =
        std::clamp<std::int64_t>(number_in(cells, 0), 0, static_cast<int>(Accumulation::Kind::kItems));
    profile.accumulations.push_back({static_cast<Accumulation::Kind>(kind), cell_of(cells, 1).argument(),
                                     number_in(cells, 2), number_in(cells, 3)});
  }
  return profile;
}

}  // namespace sweep
