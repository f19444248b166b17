#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/ingest/parsed_line.h"

namespace re2 {
class RE2;
}

namespace sweep {

// Applies the sweep file's `scrape` patterns to lines of output. Copies share the compiled expressions.
class Scraper {
 public:
  using NonNumberHandler = std::function<void(const std::string& name, std::string_view text)>;

  Scraper() = default;

  // Each pattern must have passed `problem_with_pattern`.
  explicit Scraper(const std::vector<std::string>& patterns);

  // Adds each named group that matched a number to `parsed`. Returns whether there was any.
  bool scrape(std::string_view line, ParsedLine& parsed, const NonNumberHandler& on_non_number) const;

  bool matches(std::string_view line) const;

 private:
  std::vector<std::shared_ptr<const re2::RE2>> patterns_;
};

}  // namespace sweep
