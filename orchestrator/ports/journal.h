#pragma once

#include <functional>
#include <string>
#include <variant>

#include "orchestrator/model/events.h"

namespace sweep {

// A trial's first attempt creates it.
struct AttemptBegun {
  std::int64_t key = 0;
  std::int64_t seed = 0;
  Point point;
  std::string started_at;
  int repeat = 0;
  bool is_queued = false;
};

struct JobAssigned {
  std::string job;
};

// The target is reached, or no point is left: the trials so far are all there will be.
struct SearchEnded {};

struct AttemptEnded {
  Exit exit;
  Verdict verdict;
  int failures = 0;
};

struct JournalEntry {
  std::int64_t trial = 0;
  int attempt = 0;
  std::variant<AttemptBegun, JobAssigned, Launch, EpochReport, UsageReport, AttemptEnded, SearchEnded> event;
};

// Where the scheduler writes down what happens. Entries are kept in order.
class Journal {
 public:
  virtual ~Journal() = default;
  virtual void write(JournalEntry entry) = 0;

  // Calls back later, on the caller's thread, once it is right to act on all that was written.
  virtual void when_written(std::function<void()> callback) = 0;
};

}  // namespace sweep
