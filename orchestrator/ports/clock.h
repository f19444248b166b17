#pragma once

#include <functional>
#include <memory>
#include <string>

#include "orchestrator/base/units.h"

namespace sweep {

// The time, and timers. Every call and callback happens on the event loop's thread. Tests use a simulated
// clock.
class Clock {
 public:
  // Destroying it cancels the callback.
  using Timer = std::shared_ptr<void>;

  virtual ~Clock() = default;

  // The time of day, in the form that the database stores.
  virtual std::string timestamp() = 0;
  [[nodiscard]] virtual Timer after(Seconds delay, std::function<void()> callback) = 0;
};

}  // namespace sweep
