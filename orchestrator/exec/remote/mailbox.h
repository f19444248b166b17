#pragma once

#include <set>
#include <string>
#include <vector>

#include "orchestrator/base/file.h"
#include "orchestrator/exec/remote/protocol.h"

namespace sweep::remote {

// Names an attempt: "41.2" is the second attempt of trial 41.
std::string attempt_key(const Trial& trial);

// Removes the folder's mailboxes, except those with these keys. Returns whether it removed any.
bool remove_mailboxes(const fs::path& folder, const std::set<std::string>& kept_keys);

// The files on a shared file system through which `sweep` and a node's agent communicate about one attempt:
//   KEY.order    the request
//   KEY.control  empty, or a control command
//   KEY.events   events, which the agent appends
//   KEY.out      the job's own output, including the cluster's messages
//
// The agent takes the request by renaming it to KEY.taken, and `sweep` revokes it by removing it. Only one of
// the two can succeed, so an attempt runs at most once, however often it is submitted.
//
// NFS caches the absence of a file, so the first three are created before the job is submitted. NFS also
// checks for changes only when a file is opened, so they are opened again for each read.
class Mailbox {
 public:
  Mailbox(const fs::path& folder, const std::string& key) : stem_(folder / key) {}

  fs::path output() const { return stem_ + ".out"; }

  // For `sweep`. Only `prepare` throws.
  void prepare(const TrialRequest& request) const;
  bool is_prepared() const;
  bool is_waiting() const;  // the request is neither taken nor revoked
  bool revoke() const;      // false if it was already taken or revoked
  void send(ControlCommand command) const;
  // The complete lines that are new, up to about a megabyte. A damaged line becomes a WarningEvent.
  std::vector<Event> receive();
  void remove() const;

  // For the agent.
  std::optional<TrialRequest> request() const;
  bool is_taken_or_cancelled() const;
  bool take() const;
  ControlCommand command() const;  // kKill if the mailbox has been removed
  // False, with errno set, on failure. With the same offset it can be tried again, however much was written.
  bool write_events(std::int64_t offset, std::string_view lines) const;

 private:
  std::string stem_;
  std::int64_t received_ = 0;  // bytes of KEY.events
};

}  // namespace sweep::remote
