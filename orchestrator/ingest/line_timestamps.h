#pragma once

#include <optional>
#include <string_view>

#include "orchestrator/base/units.h"

namespace sweep {

// Reads the times of day that loggers put at the start of lines, such as "2031-04-05 12:30:45,123",
// "04/05 12:30:45" or "[12:30:45]".
class LineTimestamps {
 public:
  struct Stamp {
    Seconds time = 0;        // since the first stamped line
    Seconds resolution = 1;  // less if it has a fraction
  };

  // Returns nothing for a line with no timestamp, or with one that goes back in time.
  std::optional<Stamp> read(std::string_view line);

 private:
  std::optional<Seconds> previous_;  // as printed
  bool previous_has_date_ = false;
  Seconds elapsed_ = 0;
};

}  // namespace sweep
