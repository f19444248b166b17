#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/model/events.h"

namespace sweep {

// Suggests `preload`, once, when the first trials spend much of their time starting up.
class PreloadAdvice {
 public:
  // `modules` are the script's heavy imports; with none there is nothing to suggest.
  explicit PreloadAdvice(std::vector<std::string> modules) : modules_(std::move(modules)) {}

  // Call it for each completed trial. It returns the advice at most once.
  std::optional<std::string> add_completed(const Exit& exit);

 private:
  std::vector<std::string> modules_;
  int trials_ = 0;
};

}  // namespace sweep
