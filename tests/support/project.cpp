#include "support/project.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "orchestrator/base/quote.h"
#include "orchestrator/model/json.h"
#include "orchestrator/platform/spawn.h"
#include "orchestrator/platform/termination.h"

namespace sweep::test {
namespace {

constexpr const char* kScriptPrelude = R"(#!/bin/sh
x=${1#*=}
echo "$x" >> "$SWEEP_WORKDIR/started"
report() { echo "@sweep {\"epoch\": $1, \"loss\": $2}"; }
await() { until [ -e "$SWEEP_WORKDIR/$1" ]; do sleep 0.02; done; }
)";

}  // namespace

Job::Job(const std::string& line, const fs::path& cwd, const Variables& variables) {
  const Descriptor in = open_file("/dev/null", O_RDONLY);
  const Descriptor out = open_file(streams_ / "out", O_WRONLY | O_CREAT);
  const Descriptor err = open_file(streams_ / "err", O_WRONLY | O_CREAT);
  pid_ = spawn({"/bin/bash", {"bash", "-c", line}, variables, cwd, {in.get(), out.get(), err.get()}}).pid;
  if (pid_ < 0) throw std::runtime_error("cannot start bash");
}

Job::~Job() {
  if (has_ended_) return;
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Job::signal(int signal) const {
  if (!has_ended_) ::kill(pid_, signal);
}

bool Job::has_printed(const std::string& text) const {
  return err().find(text) != std::string::npos;
}

bool Job::has_exited() const {
  return has_ended_ || process_info(pid_).value().is_zombie;
}

Result Job::wait() {
  int status = 0;
  has_ended_ = eventually([&] { return ::waitpid(pid_, &status, WNOHANG) == pid_; });
  EXPECT_TRUE(has_ended_) << "it never ended: " << err();
  // A sanitizer error in a guardian process does not change the exit status, so look for its report.
  EXPECT_THAT(err(), Not(::testing::AnyOf(HasSubstr("Sanitizer"), HasSubstr("runtime error:"))));
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), out(), err()};
}

Project::Project()
    : variables_{{"PATH", (build_folder() / "bin").string() + ":/usr/bin:/bin"},
                 {"HOME", folder_.path()},
                 {"SWEEP_CACHE_DIR", folder_ / "cache"},
                 {"SWEEP_DB", ""},
                 {"LC_ALL", "C.UTF-8"},
                 {"CLEANSWEEP_TEST", folder_.path()}} {
  for (const char* name :
       {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "CUDA_VISIBLE_DEVICES", "PYTHONUNBUFFERED", "NO_COLOR", "TMUX"})
    ::unsetenv(name);
}

Project::~Project() {
  jobs_.clear();
  kill_until_gone([&] { return processes_with_variable(marker()); }, 10);
}

std::string Project::output_of(const std::string& line) {
  Result result = sh(line);
  EXPECT_EQ(result.status, 0) << line << "\n" << result.err;
  if (result.out.ends_with('\n')) result.out.pop_back();
  return result.out;
}

Value Project::json_of(const std::string& line) {
  const std::string text = output_of(line + " --format json");
  const auto value = parse_json(text);
  EXPECT_TRUE(value) << "not JSON: " << text;
  return value.value_or(Value());
}

std::string Project::sql(const std::string& query) {
  return output_of("sqlite3 -cmd '.timeout 60000' " + database_ + " " + shell_word(query));
}

void Project::write_sweep(const std::string& settings, const std::string& script) {
  folder_.write("s.yaml", "program: trial.sh\n" + settings + "\n");
  folder_.write("trial.sh", kScriptPrelude + script + "\n");
}

std::string Project::wrapped(const std::string& line) const {
  return wrapper_.empty() ? line : "exec " + wrapper_ + "bash -c " + shell_word(line);
}

bool Project::use_small_disk(const std::string& size) {
  make_folders(folder_ / "disk");
  variables_["SWEEP_DB"] = database_ = "disk/sweeps.db";
  if (!has_user_namespaces()) return false;
  const Job& holder = start("unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=" + size +
                            " none disk && touch mounted && exec sleep infinity'");
  if (!eventually([&] { return folder_.has("mounted") || holder.has_exited(); }) || holder.has_exited())
    throw std::runtime_error("cannot mount a small disk: " + holder.err());
  wrapper_ = "nsenter --user --mount --preserve-credentials --target " + std::to_string(holder.pid()) +
             " env --chdir " + shell_word(folder_.path().string()) + " ";
  return true;
}

void Project::drop_privileges() {
  if (::geteuid() == 0 || !wrapper_.empty())
    wrapper_ += "setpriv --bounding-set=-dac_override,-dac_read_search ";
}

bool Project::wait_for_file(const std::string& file) {
  return eventually([&] { return folder_.has(file); });
}

bool Project::wait_for_sql(const std::string& query, const std::string& expected) {
  // The database is complete once a trial has started. Before that, sqlite3 would create an empty one.
  return wait_for_file("started") && eventually([&] { return sql(query) == expected; });
}

std::vector<std::string> Project::survivors() const {
  std::vector<std::string> names;
  for (const ProcessInfo& process : processes_with_variable(marker())) {
    if (std::ranges::find(jobs_, process.pid, &Job::pid) == jobs_.end()) names.push_back(process.name);
  }
  return names;
}

bool Project::is_alive(const std::string& pid_file) const {
  const auto process = process_info(std::stoi(folder_.read(pid_file)));
  return process && !process->is_zombie;
}

bool Project::is_suspended(const std::string& pid_file) const {
  const auto process = process_info(std::stoi(folder_.read(pid_file)));
  return process && process->is_suspended;
}

fs::path build_folder() {
  return own_executable().parent_path().parent_path().parent_path();
}

std::string old_database_dump(int version) {
  return shell_word(
      (build_folder() / "tests/bin/fixtures" / ("v" + std::to_string(version) + ".sql")).string());
}

std::string on_host(const std::string& host, const std::string& line) {
  return "unshare --map-root-user --uts sh -c " + shell_word("hostname " + host + " && exec " + line);
}

std::string on_file_system(const std::string& magic) {
  return "env ASAN_OPTIONS=verify_asan_link_order=0 FS_MAGIC=" + magic +
         " LD_PRELOAD=" + (build_folder() / "tests/bin/libfake_nfs.so").string();
}

}  // namespace sweep::test
