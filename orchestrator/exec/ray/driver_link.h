#pragma once

#include "orchestrator/config/sweep_file.h"
#include "orchestrator/platform/event_loop.h"
#include "orchestrator/platform/line_reader.h"

namespace sweep::ray {

// The driver is a Python process that talks to Ray for us (python/cleansweep/_ray). This owns it, and its
// pipes.
//
// Each line to it is a JSON pair of a verb and its argument:
//   settings OBJECT             first of all
//   follow [JOB...]             next: the attempts that are on the cluster already. It ends any other that it
//   finds start JOB stop KEY, kill KEY release KEY                 the attempt's end is stored, so the
//   cluster may forget it close                       it cleans up, and exits
// Each line from it is an attempt's key and one of its events, or a JSON array:
//   ready
//   accepted                    the cluster is set up for this run's attempts
//   finished KEY                a followed attempt has succeeded already. Its events come next
//   ended KEY REASON DETAIL     its folder is here. Both texts are empty if its exit event came
//   warning KEY TEXT, notice TEXT, fault TEXT
//   failed TEXT IS_FINAL        its last line
class DriverLink {
 public:
  // `settings` are added to those that come from the sweep.
  // `on_line` must not destroy the link, but `on_end` may. Throws EnvironmentError.
  DriverLink(EventLoop& loop, const LoadedSweep& sweep, const fs::path& sweep_folder, Fields settings,
             std::function<void(std::string_view)> on_line, std::function<void()> on_end);
  DriverLink(const DriverLink&) = delete;
  ~DriverLink();  // kills it

  void send(const char* verb, const Value& argument) const;
  // Waits for more lines, without the loop. Returns false once the driver has ended.
  bool read();

  // Where it writes Ray's own messages.
  static fs::path log_path(const fs::path& sweep_folder) { return sweep_folder / "ray/driver.log"; }

 private:
  std::function<void(std::string_view)> on_line_;
  Descriptor commands_;
  Descriptor replies_;
  LineReader lines_;
  pid_t pid_ = -1;
  EventLoop::Handle watch_;
};

// What each trial asks Ray for, as the options of a task.
Fields task_request(const SweepSpec& spec);

}  // namespace sweep::ray
