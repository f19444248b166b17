#pragma once

#include <string>

#include "orchestrator/ingest/scraper.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// What a sweep file says about reading figures.
struct ParsingRules {
  std::string objective;
  Scraper scraper;
  bool averages_folds = false;
};

inline ParsingRules parsing_rules_of(const SweepSpec& spec) {
  return {spec.objective ? spec.objective->name : "", Scraper(spec.scrape),
          spec.objective && spec.objective->averages_folds};
}

}  // namespace sweep
