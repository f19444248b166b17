#pragma once

#include <string>

#include "orchestrator/model/events.h"

namespace sweep {

// Keeps the ends of an attempt's two streams, to say why it failed.
class OutputTails {
 public:
  void add(std::string_view data, bool is_errors);

  // The trial has reported figures. What it printed well before that did not end it.
  void note_progress(Seconds now);

  // Sets `error_tail` and `printed_error`.
  void describe(Exit& exit) const;

 private:
  struct Tail {
    std::string text;
    std::size_t before_progress = 0;  // how much of it came before the latest progress
    std::size_t survived = 0;         // and before the progress before that
  };

  Tail output_;
  Tail errors_;
  Seconds progress_at_ = -HUGE_VAL;
};

}  // namespace sweep
