#pragma once

#include <set>

#include "orchestrator/base/file.h"
#include "orchestrator/exec/remote/protocol.h"

namespace sweep::slurm {

// "41.2" for trial 41's second attempt.
std::string key_of(const Trial& trial);

// <sweep folder>/slurm, which holds the mailboxes.
fs::path mailbox_folder(const fs::path& sweep_folder);
// Returns whether there were any.
bool remove_mailboxes(const fs::path& folder, const std::set<std::string>& but_keys);

// The files through which the orchestrator and a node talk about one attempt:
//   KEY.order    what to run. The node renames it to KEY.taken, and the orchestrator revokes it by removing
//   it.
//                Only one of these can succeed, so an attempt runs once at most, however often it is
//                submitted.
//   KEY.control  empty, or the orchestrator's wish
//   KEY.events   lines that the node appends
//   KEY.out      what Slurm itself says
// The first three exist before the job does, since NFS remembers that a file was missing, and are opened anew
// for each reading, which is when NFS looks for changes.
class Mailbox {
 public:
  enum class ControlCommand { kNone, kStop, kKill };

  Mailbox(const fs::path& folder, const std::string& key) : stem_(folder / key) {}

  fs::path output() const { return stem_ + ".out"; }

  // The orchestrator's side. Only `prepare` throws.
  void prepare(const TrialRequest& order) const;
  bool is_prepared() const;
  bool is_untaken() const;
  bool revoke() const;  // true if no node has the order, or ever will
  void send(ControlCommand wish) const;
  // The whole lines that are new, up to about a megabyte. One that cannot be understood becomes a Warning.
  std::vector<Event> receive();
  void remove() const;

  // The node's side.
  std::optional<TrialRequest> order() const;
  bool is_spent() const;
  bool take() const;
  ControlCommand wish() const;                // kKill once the mailbox is gone
  bool append(std::string_view lines) const;  // false, with errno set, on failure

 private:
  std::string stem_;
  std::int64_t received_ = 0;
};

// How `sweep stop` reaches an orchestrator on another host.
class StopRequest {
 public:
  explicit StopRequest(const fs::path& sweep_folder) : file_(mailbox_folder(sweep_folder) / "stop") {}

  // False when no orchestrator has listened here.
  bool make() const;
  bool is_pending() const;
  void clear() const;

 private:
  fs::path file_;
};

}  // namespace sweep::slurm
