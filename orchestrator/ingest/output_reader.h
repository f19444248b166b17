#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "orchestrator/ingest/epoch_tracker.h"
#include "orchestrator/ingest/free_text_parser.h"
#include "orchestrator/ingest/line_splitter.h"
#include "orchestrator/ingest/tagged_line.h"
#include "orchestrator/model/sweep_spec.h"

namespace sweep {

// What a sweep file says about reading output.
struct ParsingRules {
  std::string objective;
  Scraper scraper;
};

ParsingRules parsing_rules_of(const SweepSpec& spec);

// One attempt's output in, its epochs out.
class OutputReader {
 public:
  struct Handlers {
    std::function<void(const EpochReport&)> on_epoch;
    std::function<void(const std::string&)> on_problem;  // called once at most
  };

  OutputReader(const Trial& trial, const ParsingRules& rules, Handlers handlers)
      : tracker_(trial.numbering, trial.epochs),
        free_text_(tracker_, Vocabulary(rules.objective, trial.point), rules.scraper),
        handlers_(std::move(handlers)),
        objective_(rules.objective) {}
  OutputReader(const OutputReader&) = delete;

  void feed(std::string_view bytes, Stream stream, Seconds now);
  void finish(bool succeeded, Seconds now);

  EpochClock& clock() { return tracker_.clock(); }

 private:
  LineSplitter::LineHandler line_handler(Stream stream, Seconds now);
  void read_line(std::string_view line, bool is_cut, Stream stream, Seconds now);
  void use(const TaggedLine& line, Seconds now);
  void hand_over();
  bool admits(const std::string& metric);
  void complain(const std::string& problem);

  std::array<LineSplitter, 2> splitters_;
  EpochTracker tracker_;
  FreeTextParser free_text_;
  Handlers handlers_;
  std::string objective_;
  std::optional<std::string> unreadable_objective_;  // if its latest value was no number
  std::unordered_set<std::string> metric_names_;
  bool has_complained_ = false;
};

}  // namespace sweep
