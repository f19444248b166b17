#pragma once

#include <functional>
#include <string>

namespace sweep {

// These print on standard error, with control codes escaped. A closed terminal is not an error.
// During a run, `Progress` prints instead.
void say(const std::string& lines);
void warn(const std::string& message);
// For a text that is complete as it is: "FILE:LINE:COLUMN: warning: ...".
void warn_at_location(const std::string& lines);

// Gets the text of each warning for as long as it lives. Only one may exist at a time.
class WarningListener {
 public:
  explicit WarningListener(std::function<void(const std::string&)> on_warning);
  WarningListener(const WarningListener&) = delete;
  WarningListener& operator=(const WarningListener&) = delete;
  ~WarningListener();
};

}  // namespace sweep
