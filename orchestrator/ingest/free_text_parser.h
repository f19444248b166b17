#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>

#include "orchestrator/ingest/epoch_tracker.h"
#include "orchestrator/ingest/keras_bars.h"
#include "orchestrator/ingest/scraper.h"
#include "orchestrator/ingest/vocabulary.h"

namespace sweep {

enum class Stream : std::size_t { kOutput, kErrors };

constexpr std::size_t index_of(Stream stream) {
  return static_cast<std::size_t>(stream);
}

// Finds epochs in output that was written for people, and numbers them on when training starts over,
// as when `fit` is called again.
class FreeTextParser {
 public:
  FreeTextParser(EpochTracker& tracker, Vocabulary vocabulary, Scraper scraper)
      : tracker_(tracker), vocabulary_(std::move(vocabulary)), scraper_(std::move(scraper)) {}

  void read_line(std::string_view raw_line, Stream stream, Seconds now);

 private:
  void read_keras(KerasFrame frame, bool redraws, Seconds now);
  ParsedLine read_other(std::string_view line);
  void place_named(ParsedLine reading, bool is_header_line, Seconds now);
  void place_unnamed(ParsedLine reading, Seconds now);
  void add(ParsedLine reading, std::optional<double> epoch, Seconds now);

  EpochTracker& tracker_;
  Vocabulary vocabulary_;
  Scraper scraper_;
  KerasBars bars_;

  std::array<bool, 2> ended_in_backspace_{};
  std::string heading_;  // the line before, if it was one such as "Test results:"
  std::set<std::string> keras_names_;

  // Epochs here are as printed, plus `offset_`.
  std::optional<double> announced_;  // by a header, with no figures yet
  std::optional<double> latest_;
  std::optional<double> first_printed_;
  double offset_ = 0;
  bool is_under_header_ = false;  // the latest epoch was named above its figures
  bool is_counting_ = false;      // the output names no epochs
  std::set<std::string> names_in_latest_;
};

}  // namespace sweep
