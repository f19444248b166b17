#include "orchestrator/ingest/scraper.h"

#include <re2/re2.h>

#include <algorithm>

#include "orchestrator/base/text.h"

namespace sweep {

Scraper::Scraper(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) patterns_.push_back(std::make_shared<const RE2>(pattern));
}

bool Scraper::matches(std::string_view line) const {
  return std::ranges::any_of(patterns_, [&](const auto& pattern) {
    return RE2::PartialMatch({line.data(), line.size()}, *pattern);
  });
}

bool Scraper::scrape(std::string_view line, ParsedLine& parsed, const NonNumberHandler& on_non_number) const {
  bool has_found = false;
  for (const auto& pattern : patterns_) {
    std::vector<re2::StringPiece> groups(static_cast<std::size_t>(pattern->NumberOfCapturingGroups()) + 1);
    if (!pattern->Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, groups.data(),
                        static_cast<int>(groups.size())))
      continue;
    for (const auto& [index, name] : pattern->CapturingGroupNames()) {
      const re2::StringPiece& group = groups[static_cast<std::size_t>(index)];
      const auto value = parse_real(trim({group.data(), group.size()}));
      if (!value && !group.empty()) on_non_number(name, {group.data(), group.size()});
      if (!value) continue;
      has_found = true;
      if (name == "step") {
        parsed.has_step = true;
        parsed.step = as_step(*value);
      }
      if (name != "epoch" && name != "seconds") {
        set_metric(parsed.metrics, {name, *value});
      } else if (*value >= 0 && *value <= 1e9) {
        (name == "epoch" ? parsed.epoch : parsed.seconds) = value;
      }
    }
  }
  return has_found;
}

}  // namespace sweep
