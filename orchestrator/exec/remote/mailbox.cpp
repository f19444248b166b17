#include "orchestrator/exec/remote/mailbox.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "orchestrator/base/error.h"
#include "orchestrator/base/text.h"

namespace sweep::remote {
namespace {

constexpr std::array kMailboxExtensions = {".events", ".order", ".taken", ".control", ".out"};

bool can_open(const std::string& path) {
  return static_cast<bool>(try_open(path, O_RDONLY));
}

}  // namespace

std::string attempt_key(const Trial& trial) {
  return fmt::format("{}.{}", trial.number, trial.attempts);
}

bool remove_mailboxes(const fs::path& folder, const std::set<std::string>& kept_keys) {
  std::error_code ignored;
  bool has_removed = false;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path& file = entry.path();
    if (std::ranges::count(kMailboxExtensions, file.extension().string()) > 0 &&
        !kept_keys.contains(file.stem()))
      has_removed |= fs::remove(file, ignored);
  }
  return has_removed;
}

void Mailbox::prepare(const TrialRequest& request) const {
  write_file(stem_ + ".order", encode(request));
  write_file(stem_ + ".control", "");
  write_file(stem_ + ".events", "");  // written last, to show that the other two exist
}

bool Mailbox::is_prepared() const {
  return can_open(stem_ + ".events");
}

bool Mailbox::is_waiting() const {
  return can_open(stem_ + ".order");
}

bool Mailbox::revoke() const {
  return ::unlink((stem_ + ".order").c_str()) == 0;
}

void Mailbox::send(ControlCommand command) const {
  try_write(try_open(stem_ + ".control", O_WRONLY).get(), command == ControlCommand::kStop ? "stop" : "kill");
}

std::vector<Event> Mailbox::receive() {
  constexpr std::int64_t kUsualReadBytes = 1 << 20;
  constexpr std::int64_t kMaxLineBytes = 32 << 20;
  const Descriptor file = try_open(stem_ + ".events", O_RDONLY);
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0 || status.st_size <= received_) return {};
  std::string text;
  for (const std::int64_t most : {kUsualReadBytes, kMaxLineBytes}) {
    text = read_at(file, received_, static_cast<std::size_t>(std::min(most, status.st_size - received_)));
    if (text.find('\n') != std::string::npos) break;
  }
  // NFS may show a file's new length before its new bytes, which read as zeros meanwhile.
  const std::size_t end = text.rfind('\n', text.find('\0'));
  if (end == std::string::npos) return {};
  received_ += static_cast<std::int64_t>(end + 1);
  std::vector<Event> events;
  for (const std::string_view line : split(std::string_view(text).substr(0, end), '\n'))
    events.push_back(event_or_warning(line));
  return events;
}

void Mailbox::remove() const {
  for (const char* extension : kMailboxExtensions) ::unlink((stem_ + extension).c_str());
}

std::optional<TrialRequest> Mailbox::request() const {
  return decode_request(try_read_file(stem_ + ".order", 64 << 20).value_or(""));
}

bool Mailbox::is_taken_or_cancelled() const {
  return can_open(stem_ + ".taken") || !try_read_file(stem_ + ".control").value_or("").empty();
}

bool Mailbox::take() const {
  return ::rename((stem_ + ".order").c_str(), (stem_ + ".taken").c_str()) == 0;
}

ControlCommand Mailbox::command() const {
  const std::optional<std::string> word = try_read_file(stem_ + ".control", 4);
  if (!word) return errno == ENOENT ? ControlCommand::kKill : ControlCommand::kNone;
  return word == "stop"   ? ControlCommand::kStop
         : word == "kill" ? ControlCommand::kKill
                          : ControlCommand::kNone;
}

bool Mailbox::write_events(std::int64_t offset, std::string_view lines) const {
  const Descriptor file = try_open(stem_ + ".events", O_WRONLY);
  return file && ::lseek(file.get(), offset, SEEK_SET) == offset && try_write(file.get(), lines) &&
         ::fdatasync(file.get()) == 0;
}

}  // namespace sweep::remote
