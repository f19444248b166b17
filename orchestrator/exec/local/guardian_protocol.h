#pragma once

// The messages between `sweep` and a guardian. Both run the same executable, so the format has no version.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/exec/local/parameter_delivery.h"
#include "orchestrator/model/state.h"
#include "orchestrator/model/sweep_spec.h"
#include "orchestrator/platform/spawn.h"

namespace sweep::guardian {

// The argv[0] and process name that make `sweep` run as a guardian. `pkill sweep` must not match it.
inline constexpr const char* kProcessName = "trial-guardian";

// `sweep` sends the guardian `Channel` messages. The first word of each is one of these.
inline constexpr const char* kSetUp = "setup";  // Settings. It is the first message
inline constexpr const char* kTemplate =
    "template";  // a SpawnRequest, for the process that trials are forked from
inline constexpr const char* kLaunch = "launch";    // a LaunchRequest. The previous attempt must have ended
inline constexpr const char* kControl = "control";  // a Control. It is ignored if no attempt is running

// What is the same for all of a guardian's attempts.
struct Settings {
  Limits limits;
  fs::path workdir;
  std::optional<fs::path> script;
};

// One attempt for the guardian to start. It is not a Slurm launch.
struct LaunchRequest {
  SpawnRequest request;
  fs::path folder;
  int attempt = 0;
  std::vector<GeneratedFile> files;
};

enum class Control {
  kStop,  // SIGTERM, and SIGKILL after the grace period
  kKill,
  kSuspend,
  kResume,
  // A cluster has signalled our parent. These pass the signal on, unless it reached every process of the job.
  kRelayStop,
  kRelayUser1,
  kRelayUser2,
};

using Words = std::vector<std::string>;

Words encode(const Settings& settings);
Words encode(const LaunchRequest& launch);
Words encode(Control control);
// The Python template reads this form too.
Words encode(const char* kind, const SpawnRequest& request);

Settings decode_settings(const Words& words);
LaunchRequest decode_launch(const Words& words);
Control decode_control(const Words& words);
SpawnRequest decode_request(const Words& words);

// The guardian sends `sweep` a stream of records. An attempt's last record is its kEnded.
struct Record {
  enum class Kind : std::uint32_t {
    kStarted,    // a StartInfo
    kOutput,     // bytes of standard output
    kErrors,     // bytes of standard error
    kCaptured,   // one record of the hooks; see `CaptureSplitter`
    kSuspended,  // the attempt has been paused
    kWarning,    // a message
    kFault,      // a message. The sweep must stop
    kEnded,      // an EndInfo. All the attempt's processes are gone
  };

  Kind kind = Kind::kOutput;
  Seconds time = 0;  // since the attempt started, not counting suspensions
  std::string_view data;
  Seconds delay = 0;  // how long before `time` the output or the exit may really have happened
};

void append_record(const Record& record, std::string& stream);
// Removes the first record from `stream`. Returns nothing, and removes nothing, if it is not complete yet.
std::optional<Record> take_record(std::string_view& stream);

struct StartInfo {
  std::optional<int> pid;  // absent if the program could not be started
  Seconds started_at = 0;  // on the monotonic clock
  // Whether it was forked from the slot's template, under `preload`.
  bool is_warm = false;
  std::optional<std::string> git_commit;
  std::optional<std::string> script_hash;
};

struct EndInfo {
  Spawned spawned;
  int wait_status = 0;
  std::optional<Reason> stop_reason;  // set if the guardian ended it
  bool machine_ran_out_of_memory = false;
  bool has_sigterm_handler = false;
  bool is_folder_unusable = false;  // the trial's own, so it was not started
  bool is_disk_full = false;        // checked only after a failure

  // Totals over all its processes.
  Seconds cpu_seconds = 0;
  std::int64_t peak_bytes = 0;
  std::int64_t minor_faults = 0;
  std::int64_t major_faults = 0;
  std::int64_t read_bytes = 0;
  std::int64_t written_bytes = 0;
};

std::string encode(const StartInfo& start);
std::string encode(const EndInfo& end);
StartInfo decode_start(std::string_view data);
EndInfo decode_end(std::string_view data);

}  // namespace sweep::guardian
